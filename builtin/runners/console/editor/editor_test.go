package editor

import (
	"strings"
	"testing"

	"indus/builtin/runners/console/keymap"
	"indus/engine/contract"
)

// at returns an editor whose cursor is at the bar.
func at(marked string) *Editor {
	return &Editor{state: state{strings.Replace(marked, "|", "", 1), strings.Index(marked, "|")}}
}

func marked(e *Editor) string { return e.Before() + "|" + e.text[e.cursor:] }

func TestEditing(t *testing.T) {
	for _, test := range []struct{ start, actions, want string }{
		{"a👩‍👩‍👧|b", "delete_left", "a|b"},
		{"e\u0301|", "left", "|e\u0301"},
		{"a\n|b", "left delete_right", "a|b"},
		{"|", "left delete_left delete_right delete_word_left undo", "|"},
		{"one two.three|", "word_left word_left", "one |two.three"},
		{"|one two", "word_right delete_word_right", "one|"},
		{"cat a/b.go |", "delete_word_left", "cat |"},
		{"a b c|", "delete_word_left delete_word_left line_start yank", "b c|a "},
		{"a\nb|c\nd", "delete_to_end delete_to_end", "a\nb|d"},
		{"a\nb|c", "delete_to_start line_end newline", "a\nc\n|"},
		{"ab|", "delete_left delete_left undo", "ab|"},
		{"ab|", "delete_to_start undo redo", "|"},
	} {
		e := at(test.start)
		for action := range strings.FieldsSeq(test.actions) {
			e.Do(keymap.Action(action))
		}
		if got := marked(e); got != test.want {
			t.Errorf("%q after %s is %q, want %q", test.start, test.actions, got, test.want)
		}
	}
}

func TestTypingIsUndoneAWordAtATime(t *testing.T) {
	var e Editor
	for _, key := range []keymap.Key{"o", "n", "e", "space", "t", "w", "o"} {
		e.Key(nil, key)
	}
	if e.Do(keymap.Undo); e.Text() != "one" {
		t.Errorf("got %q", e.Text())
	}
}

func TestALongPasteIsOneFoldedCharacter(t *testing.T) {
	for _, end := range []string{"\n", "\r", "\r\n"} {
		e := at("see |")
		e.Paste("\ufeff" + strings.Repeat("line"+end, 200_000))
		if e.Text() != "see [Paste #1, 200000 lines]" {
			t.Fatalf("the box shows %.60q", e.Text())
		}
		if got := e.Input()[0].Text; got+"\n" != "see "+strings.Repeat("line\n", 200_000) {
			t.Errorf("the message is %.60q", got)
		}
		if e.Do(keymap.DeleteLeft); e.Unfolded() != "see " {
			t.Errorf("deleting left %.60q", e.Unfolded())
		}
	}
}

func TestAnImageGoesWithItsLabel(t *testing.T) {
	var e Editor
	e.Attach(contract.Part{Type: contract.PartImage, Image: contract.Image{Data: []byte("png")}})
	input := e.Input()
	if e.Clear(); len(input) != 2 || len(e.Input()) != 1 {
		t.Fatalf("%d parts with the label, and %d without", len(input), len(e.Input()))
	}
	e.Insert("draft")
	if e.Restore(input); e.Text() != "[Image #1]\ndraft" || len(e.Input()) != 2 {
		t.Errorf("taken back, it is %q in %d parts", e.Text(), len(e.Input()))
	}
}

func TestTheCursorMovesByWrappedRows(t *testing.T) {
	e := at("first second thi|rd")
	rows, cursor := e.View(8, 2)
	if len(rows) != 2 || rows[1].String() != "third" || cursor.X != 3 || cursor.Y != 1 {
		t.Errorf("the view is %v with the cursor at %v", rows, cursor)
	}
	moves := 0
	for e.MoveRow(-1) {
		moves++
	}
	if moves != 2 || marked(e) != "fir|st second third" {
		t.Errorf("got %q in %d moves", marked(e), moves)
	}
}

func TestHistoryKeepsTheDraft(t *testing.T) {
	var history History
	history.Add("two")
	history.Load([]string{"one"})
	e := at("draft|")
	for i, step := range []struct {
		by   int
		want string
	}{{1, "two"}, {1, "one"}, {1, "one"}, {-1, "two"}, {-1, "draft"}, {-1, "draft"}} {
		if history.Step(e, step.by); e.Text() != step.want {
			t.Errorf("step %d shows %q, want %q", i, e.Text(), step.want)
		}
	}
}
