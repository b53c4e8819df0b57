package transcript

import (
	"indus/engine/contract"
	"indus/engine/words"
)

// Load replaces everything with a session's entries. Nothing is laid out until it is in view.
func (t *Transcript) Load(entries []contract.Entry) {
	*t = Transcript{Cwd: t.Cwd, expanded: t.expanded}
	for _, entry := range entries {
		if c := entry.Compaction; c != nil {
			t.add(&notice{text: words.Compacted(c.Before, c.After), detail: c.Summary})
		}
		if entry.Message != nil {
			t.replay(*entry.Message)
		}
	}
	t.abandon()
}

// Prepend puts a session's entries before all that is there, and shows the end.
func (t *Transcript) Prepend(entries []contract.Entry) {
	past := Transcript{Cwd: t.Cwd, expanded: t.expanded}
	past.Load(entries)
	t.entries = append(past.entries, t.entries...)
	t.view, t.selection, t.search = view{}, selection{}, search{} // they count from the first entry
}

func (t *Transcript) replay(message contract.Message) {
	if message.Role == contract.RoleUser {
		t.Observe(contract.Event{Type: contract.EventInput, Input: message.Typed()})
		return
	}
	for _, part := range message.Parts {
		switch {
		case part.Type == contract.PartText && part.Text != "":
			t.Observe(contract.Event{Type: contract.EventText, Delta: part.Text})
		case part.Type == contract.PartThinking && part.Text != "":
			t.Observe(contract.Event{Type: contract.EventThinking, Delta: part.Text})
		case part.Call != nil:
			t.Observe(contract.Event{Type: contract.EventToolStart, ID: part.Call.ID, Tool: part.Call.Tool, Args: part.Call.Args})
		case part.Result != nil:
			t.finish(*part.Result)
		}
	}
	t.settle()
}
