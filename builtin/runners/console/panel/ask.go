package panel

import (
	"cmp"
	"fmt"
	"strings"

	"indus/builtin/runners/console/cells"
	"indus/builtin/runners/console/diff"
	"indus/builtin/runners/console/keymap"
	"indus/builtin/runners/console/markdown"
	"indus/builtin/runners/console/words"
	"indus/dsl"
	"indus/engine/ansi"
	"indus/engine/contract"
)

// Ask returns the question that an ask event puts. The caller says what answering and cancelling do.
func Ask(event contract.Event) *Question {
	q := &Question{ID: event.ID, Title: "Question", Exit: "interrupts"}
	q.Body = func(width int) []cells.Row { return markdown.Render(event.Prompt, width) }
	for _, option := range event.Options {
		q.Options = append(q.Options, Option{Value: option, Label: option})
	}
	switch {
	case event.Kind == contract.AskPermission:
		permission(q, event)
	case event.Kind == contract.AskApproval && len(q.Options) > 0:
		q.Title = "Approval"
	default:
		q.Own, q.Open = "Type an answer", true
	}
	if event.Parent != "" {
		q.Title += " (from " + event.Agent + ")"
	}
	return q
}

func permission(q *Question, event contract.Event) {
	asked := *cmp.Or(event.Permission, &contract.Permission{Subject: event.Prompt})
	q.Title, q.Own = "Allow "+event.Tool+"?", "No, and say what to do instead"
	for i := range q.Options {
		option := &q.Options[i]
		option.Label = words.Answer(option.Value, asked.Grant)
		option.Key = map[string]keymap.Action{contract.AnswerOnce: keymap.Allow, contract.AnswerDeny: keymap.Deny}[option.Value]
	}
	q.Body = func(width int) []cells.Row {
		rows := cells.Wrap(width, cells.Muted.Span(words.Grounds(asked)))
		if event.Diff != "" {
			files := diff.Parse(event.Diff)
			changes, _ := diff.Rows(files, width, diff.All, len(files) > 1)
			rows = append(rows, cells.Wrap(width, append([]cells.Span{cells.Plain.Bold(ansi.Reveal(asked.Subject)), cells.Space(2)}, diff.Tally(files...)...)...)...)
			return append(rows, changes...)
		}
		language := ""
		if event.Effect == string(dsl.Execute) {
			language = "sh"
		}
		if asked.Subject != "" {
			rows = append(rows, markdown.Code(language, ansi.Reveal(asked.Subject), width)...)
		}
		for _, arg := range words.Besides(event.Args, asked.Subject) {
			rows = append(rows, cells.Wrap(width, cells.Faint.Span(arg.Name+": "), cells.Plain.Span(arg.Value))...)
		}
		return rows
	}
}

// Trust returns the question of whether a repository's held configuration may apply. Its answer is "yes" or "no".
func Trust(held []dsl.Held) *Question {
	return &Question{
		Title: "Trust this repository?",
		Exit:  "skips",
		Options: []Option{
			{Value: "no", Label: "Not now: go on without them", Key: keymap.Deny},
			{Value: "yes", Label: "Trust them, until they change", Key: keymap.Allow},
		},
		Body: func(width int) []cells.Row {
			rows := cells.Wrap(width, cells.Muted.Span("These parts of its configuration are held, since they could run programs or reach beyond it."))
			for _, part := range held {
				where := fmt.Sprintf("  %s · %s:%d", part.Reason, part.Range.Filename, part.Range.Start.Line)
				rows = append(rows, cells.Row{})
				rows = append(rows, cells.Wrap(width, cells.Plain.Bold(ansi.Line(part.Address)), cells.Faint.Span(ansi.Clean(where)))...)
				rows = append(rows, markdown.Code("terraform", ansi.Reveal(strings.ReplaceAll(part.Source, "\r\n", "\n")), width)...)
			}
			return rows
		},
	}
}
