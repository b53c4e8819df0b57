package bridge

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"indus/dsl"
	"indus/engine/contract"
)

const maxOutputBytes = 30 << 10

// turn is one run of a CLI, in our terms.
type turn struct {
	from         token
	conversation string          // the CLI's id for it
	answer       strings.Builder // the latest text; the last is the answer
	spend        contract.Spend
	failure      string
	began, ended bool

	emit    contract.Emit
	prefix  string // makes the CLI's ids unique in the session
	running []contract.Event
	paused  bool // the next text is a new one
	spoke   bool // the last event was text
}

func newTurn(from token, emit contract.Emit) *turn {
	return &turn{from: from, emit: emit, prefix: rand.Text()[:6] + "_"}
}

func (t *turn) say(delta string) {
	if delta == "" {
		return
	}
	if t.paused {
		t.answer.Reset()
		if t.spoke {
			t.emit(contract.Event{Type: contract.EventText, Delta: "\n\n"})
		}
	}
	t.began, t.paused, t.spoke = true, false, true
	t.answer.WriteString(delta)
	t.emit(contract.Event{Type: contract.EventText, Delta: delta})
}

func (t *turn) think(delta string) {
	if delta != "" {
		t.began, t.spoke = true, false
		t.emit(contract.Event{Type: contract.EventThinking, Delta: delta})
	}
}

func (t *turn) warn(text string) {
	t.emit(contract.Event{Type: contract.EventNotice, Level: contract.LevelWarning, Text: text})
}

func (t *turn) find(id string) int {
	return slices.IndexFunc(t.running, func(start contract.Event) bool { return start.ID == t.prefix+id })
}

func (t *turn) startTool(id, tool string, effect dsl.Effect, args json.RawMessage) {
	if t.find(id) >= 0 {
		return
	}
	start := contract.Event{Type: contract.EventToolStart, ID: t.prefix + id, Tool: tool, Effect: string(effect), Args: args}
	t.began, t.spoke, t.running = true, false, append(t.running, start)
	t.emit(start)
}

func (t *turn) endTool(id string, ok bool, output string) {
	at := t.find(id)
	if at < 0 {
		return
	}
	if half := maxOutputBytes / 2; len(output) > maxOutputBytes {
		output = strings.ToValidUTF8(output[:half]+"\n…\n"+output[len(output)-half:], "")
	}
	t.emit(contract.Event{Type: contract.EventToolEnd, ID: t.running[at].ID, Tool: t.running[at].Tool, OK: ok, Output: output})
	t.running = slices.Delete(t.running, at, at+1)
}

// close gives every tool that started its end.
func (t *turn) close() {
	for len(t.running) > 0 {
		t.endTool(strings.TrimPrefix(t.running[0].ID, t.prefix), false, "interrupted")
	}
}
