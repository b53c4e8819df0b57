package shell

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"indus/engine/ansi"
	"indus/engine/contract"
)

// Job follows the commands that Bash started in the background.
type Job struct{}

// Reach is empty: a job was judged when it was started.
func (Job) Reach(*contract.Use) (contract.Reach, error) { return contract.Reach{}, nil }

// Run lists the jobs, or reads from, writes to or stops one.
func (Job) Run(ctx context.Context, use *contract.Use) (contract.Output, error) {
	var args struct{ Action, ID, Text string }
	if err := json.Unmarshal(use.Args, &args); err != nil {
		return contract.Output{}, err
	}
	if args.ID == "" && args.Action != "list" {
		return contract.Output{}, fmt.Errorf("%s needs the id of a job; list shows them", args.Action)
	}
	switch args.Action {
	case "list":
		var lines []string
		for _, job := range use.Jobs.List() {
			lines = append(lines, fmt.Sprintf("%s %.200s", status(job), ansi.Line(job.Command)))
		}
		return contract.Output{Text: cmp.Or(strings.Join(lines, "\n"), "There are no jobs.")}, nil
	case "input":
		if !strings.HasSuffix(args.Text, "\n") {
			args.Text += "\n"
		}
		if err := use.Jobs.Input(args.ID, args.Text); err != nil {
			return contract.Output{}, err
		}
		return contract.Output{Text: "Sent."}, nil
	case "stop":
		if _, err := use.Jobs.Stop(args.ID); err != nil {
			return contract.Output{}, err
		}
		return news(ctx, use, args.ID)
	case "output":
		return news(ctx, use, args.ID)
	default:
		return contract.Output{}, fmt.Errorf("action is %q; send list, output, input or stop", args.Action)
	}
}

func news(ctx context.Context, use *contract.Use, id string) (contract.Output, error) {
	text, job, err := use.Jobs.Output(ctx, id)
	if err != nil {
		return contract.Output{}, err
	}
	return contract.Output{Text: withNotes(cmp.Or(readable(text), "[no new output]"), status(job))}, nil
}

func status(job contract.JobInfo) string {
	switch {
	case job.Running:
		return fmt.Sprintf("[job %s is running]", job.ID)
	case job.Code < 0:
		return fmt.Sprintf("[job %s was stopped]", job.ID)
	default:
		return fmt.Sprintf("[job %s ended with exit code %d]", job.ID, job.Code)
	}
}
