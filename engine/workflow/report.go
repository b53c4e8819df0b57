package workflow

import (
	"fmt"
	"slices"
	"strings"

	"indus/engine/contract"
)

// Report is how each job of a run ended, in the workflow's order.
type Report []Ending

// Text is the run's answer: that of each step which no other needs, and where any work was left.
func (r Report) Text() string {
	answers := slices.DeleteFunc(slices.Clone(r), func(e Ending) bool { return !e.Final || e.Status != contract.StatusDone })
	var parts []string
	for _, ending := range answers {
		if len(answers) > 1 {
			parts = append(parts, "## "+ending.ID)
		}
		parts = append(parts, strings.TrimSpace(ending.Result.Text))
	}
	for _, ending := range r {
		if ending.Note != "" {
			parts = append(parts, fmt.Sprintf("Step %s: %s", ending.ID, ending.Note))
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// Err is nil when no job failed. Otherwise it has the status of the first that did, and lists them all.
func (r Report) Err() error {
	first := slices.IndexFunc(r, func(e Ending) bool { return e.Err != nil && e.Status != Blocked })
	if first < 0 {
		return nil
	}
	lines := []string{"the workflow did not finish; `indus run --resume` goes on from the steps that did:"}
	for _, ending := range r {
		line := fmt.Sprintf("  %-11s %s", ending.Status, ending.ID)
		if ending.Err != nil && ending.Status != contract.StatusInterrupted {
			line += ": " + ending.Err.Error()
		}
		if ending.Note != "" {
			line += "\n" + ending.Note
		}
		lines = append(lines, strings.ReplaceAll(line, "\n", "\n              "))
	}
	return &contract.Stop{Status: r[first].Status, Reason: strings.Join(lines, "\n")}
}

// Last returns the last run in a session's entries, and the jobs of it that have finished.
func Last(entries []contract.Entry) (run *contract.Entry, finished []contract.StepRecord) {
	for i, entry := range entries {
		switch {
		case entry.Run != nil:
			run, finished = &entries[i], nil
		case entry.Step != nil:
			finished = append(finished, *entry.Step)
		}
	}
	return run, finished
}
