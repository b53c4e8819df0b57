package files

import (
	"cmp"
	"strings"
)

// indenter turns the indentation that a model wrote into the file's.
type indenter struct {
	known     map[string]string // the file's indentation for each of the old text's
	modelStep int               // columns to a level, or to a tab, in the model's text
	fileStep  int               // and in the file
	shift     int               // columns by which the file is further in
	tabs      bool              // the file indents with tabs
	skipFirst bool              // the first line's indentation is outside the match
}

// fitIndenter finds the one rule that turns the indentation of each line of old
// into that of the same line of span. It returns nil if there is none.
func fitIndenter(old, span string, fileStep int) *indenter {
	fit := &indenter{known: map[string]string{}}
	spaced := false
	spanLines := strings.Split(span, "\n")
	for i, line := range strings.Split(old, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		model, actual := indentOf(line), indentOf(spanLines[i])
		if earlier, seen := fit.known[model]; seen && earlier != actual {
			return nil
		}
		fit.known[model] = actual
		fit.tabs = fit.tabs || strings.Contains(actual, "\t")
		spaced = spaced || actual != ""
	}
	fit.tabs = fit.tabs || !spaced && fileStep == tabStep
	fileStep = max(fileStep, 0)
	for _, step := range []int{cmp.Or(max(stepOf(old), 0), fileStep, 4), cmp.Or(fileStep, 4), 4, 2, 8} {
		fit.modelStep, fit.fileStep = step, fileStep
		if fit.tabs || fileStep == 0 {
			fit.fileStep = step
		}
		if fit.settleShift() {
			return fit
		}
	}
	return nil
}

// settleShift reports whether all the known lines are shifted alike.
func (in *indenter) settleShift() bool {
	shifts := map[int]bool{}
	for model, actual := range in.known {
		in.shift = columns(actual, in.fileStep) - in.scaled(model)
		shifts[in.shift] = true
	}
	return len(shifts) <= 1
}

// learn settles from the replacement what an old text of one depth left open:
// how wide the model's levels are.
func (in indenter) learn(replacement string) *indenter {
	if step := stepOf(replacement); len(in.known) <= 1 && step > 1 {
		in.modelStep = step
		if in.tabs {
			in.fileStep = step
		}
		in.settleShift()
	}
	return &in
}

func (in *indenter) scaled(indent string) int {
	return columns(indent, in.modelStep) * in.fileStep / in.modelStep
}

// apply indents the line of the replacement that has this index.
func (in *indenter) apply(line string, index int) string {
	indent := indentOf(line)
	if in == nil || indent == line || in.skipFirst && index == 0 {
		return line
	}
	body := line[len(indent):]
	if actual, known := in.known[indent]; known {
		return actual + body
	}
	width := max(0, in.scaled(indent)+in.shift)
	if in.tabs {
		return strings.Repeat("\t", width/in.fileStep) + strings.Repeat(" ", width%in.fileStep) + body
	}
	return strings.Repeat(" ", width) + body
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, blanks))] }

func columns(indent string, tab int) int { return len(indent) + strings.Count(indent, "\t")*(tab-1) }

const tabStep = -1

// stepOf returns the number of spaces by which a text most often goes in or out
// a level: tabStep if it does so with tabs, and zero if it never does.
func stepOf(text string) int {
	var votes [9]int // by step; tabs vote for zero
	previous, first := "", true
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		indent := indentOf(line)
		switch step := max(len(indent)-len(previous), len(previous)-len(indent)); {
		case first || step == 0:
		case strings.Contains(indent+previous, "\t"):
			votes[0]++
		case step >= 2 && step < len(votes):
			votes[step]++
		}
		previous, first = indent, false
	}
	best := 0
	for step, count := range votes {
		if count > votes[best] {
			best = step
		}
	}
	if best == 0 && votes[0] > 0 {
		return tabStep
	}
	return best
}
