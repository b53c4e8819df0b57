package notes

import (
	"testing"

	"indus/engine/contract"
)

func TestEachActionAnswersWithTheNotes(t *testing.T) {
	use := &contract.Use{Dirs: contract.Dirs{Data: t.TempDir()}, Workspace: contract.Workspace{Project: "/project"}}
	for _, step := range []struct{ args, want string }{
		{`{"action": "list", "text": null}`, "There are no notes."},
		{`{"action": "add", "text": "Use tabs."}`, "1. Use tabs.\n"},
		{`{"action": "add", "text": "Run make."}`, "1. Use tabs.\n2. Run make.\n"},
		{`{"action": "remove", "text": "tabs"}`, "1. Run make.\n"},
		{`{"action": "clear"}`, `there is no action "clear": use list, add or remove`},
	} {
		use.Args = []byte(step.args)
		output, err := Memory{}.Run(t.Context(), use)
		if err != nil {
			output.Text = err.Error()
		}
		if output.Text != step.want {
			t.Errorf("%s gave %q, want %q", step.args, output.Text, step.want)
		}
	}
}
