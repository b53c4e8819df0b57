package office

import (
	"context"
	"strings"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/uniseg"

	"indus/dsl"
	"indus/engine/contract"
	"indus/engine/scene"
)

// draft is a message on its way to an agent. What it answers is fixed when it is
// begun, so a question that comes while the user types is not answered by it.
type draft struct {
	to       scene.Agent
	question string // the id of the one that it answers; empty if it steers
	text     []rune
}

// edit applies a key other than Enter and Escape.
func (d *draft) edit(key *tcell.EventKey) {
	switch key.Key() {
	case tcell.KeyRune:
		d.text = append(d.text, key.Rune())
	case tcell.KeyEnter, tcell.KeyCtrlJ:
		d.text = append(d.text, '\n')
	case tcell.KeyTab:
		d.text = append(d.text, '\t')
	case tcell.KeyBackspace, tcell.KeyBackspace2:
		d.text = d.text[:max(len(d.text)-1, 0)]
	case tcell.KeyCtrlU:
		d.text = nil
	}
}

// line shows as much of the end of the text as fits.
func (d *draft) line(theme *dsl.Theme, width int) []span {
	prompt := "message: "
	if d.question != "" {
		prompt = "answer: "
	}
	room := max(width-len(prompt)-1, 0)
	end := []rune(strings.NewReplacer("\n", " ", "\t", " ").Replace(string(d.text[max(len(d.text)-room, 0):])))
	for uniseg.StringWidth(string(end)) > room {
		end = end[1:]
	}
	return []span{{prompt, theme.Accent, true}, {string(end), theme.Text, false}, {"_", theme.Accent, true}}
}

func (d *draft) send(ctx context.Context) error {
	if d.question != "" {
		_, err := contract.Answer.Call(ctx, d.to.Session, contract.AnswerParams{ID: d.question, Value: string(d.text)})
		return err
	}
	_, err := contract.Steer.Call(ctx, d.to.Session, contract.InputParams{Input: contract.Text(string(d.text))})
	return err
}
