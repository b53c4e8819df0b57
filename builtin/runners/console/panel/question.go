package panel

import (
	"fmt"
	"strconv"
	"strings"

	"indus/builtin/runners/console/cells"
	"indus/builtin/runners/console/editor"
	"indus/builtin/runners/console/keymap"
	"indus/engine/ansi"
)

// Option is one answer to a question.
type Option struct {
	Value, Label string
	Key          keymap.Action // optional: gives this answer at once
}

// Question shows something to judge, and asks for one of a few answers or one's own words.
type Question struct {
	ID      string
	Title   string
	Body    func(width int) []cells.Row // it scrolls when it is long
	Options []Option
	Own     string // invites an answer in one's own words, which typing begins; empty allows none
	Answer  func(value string)
	Cancel  func()
	Exit    string // what cancelling does, for the hint

	selected  int // len(Options) is one's own answer
	own       editor.Editor
	body      []cells.Row
	width     int // that body was laid out at
	top, room int
}

func (q *Question) writing() bool { return q.selected == len(q.Options) }

func (q *Question) choices() int {
	if q.Own == "" {
		return len(q.Options)
	}
	return len(q.Options) + 1
}

// Key moves, scrolls, types or answers.
func (q *Question) Key(keys keymap.Map, key keymap.Key) bool {
	choices := q.choices()
	switch keys.Which(key, keymap.Cancel, keymap.Clear, keymap.Submit, keymap.Up, keymap.Down, keymap.Complete, keymap.PageUp, keymap.PageDown) {
	case keymap.Cancel, keymap.Clear:
		q.Cancel()
		return true
	case keymap.Submit:
		return q.submit()
	case keymap.Up:
		q.selected = (q.selected + choices - 1) % choices
	case keymap.Down, keymap.Complete:
		q.selected = (q.selected + 1) % choices
	case keymap.PageUp:
		q.Scroll(-max(q.room-1, 1))
	case keymap.PageDown:
		q.Scroll(max(q.room-1, 1))
	default:
		return q.typed(keys, key)
	}
	return false
}

func (q *Question) typed(keys keymap.Map, key keymap.Key) bool {
	if !q.writing() {
		if i := q.shortcut(keys, key); i >= 0 {
			q.selected = i
			return !q.writing() && q.submit()
		}
		if q.Own == "" || key.Text() == "" {
			return false
		}
		q.selected = len(q.Options)
	}
	q.own.Key(keys, key)
	return false
}

// shortcut returns the choice that a key stands for, or -1.
func (q *Question) shortcut(keys keymap.Map, key keymap.Key) int {
	for i := range q.choices() {
		if key.Text() == strconv.Itoa(i+1) || i < len(q.Options) && keys.Is(key, q.Options[i].Key) {
			return i
		}
	}
	return -1
}

// Stray reports whether a key types something that the question has no use for.
func (q *Question) Stray(keys keymap.Map, key keymap.Key) bool {
	return q.Own == "" && key.Text() != "" && q.shortcut(keys, key) < 0
}

func (q *Question) submit() bool {
	value := strings.TrimSpace(q.own.Unfolded())
	if !q.writing() {
		value = q.Options[q.selected].Value
	}
	if value != "" {
		q.Answer(value)
	}
	return value != ""
}

// Paste adds to one's own answer.
func (q *Question) Paste(text string) {
	if q.Own != "" {
		q.selected = len(q.Options)
		q.own.Paste(text)
	}
}

// Scroll moves a long body, and reports whether it is one.
func (q *Question) Scroll(rows int) bool {
	q.top = max(min(q.top+rows, len(q.body)-q.room), 0)
	return len(q.body) > q.room
}

// Box shows the body above the answers, and says so when some of it is out of view.
func (q *Question) Box(keys keymap.Map, width, height int) cells.Box {
	if q.width != width {
		q.body, q.width = q.Body(width), width
	}
	answers, cursor := q.answers(width, false)
	if len(answers) > height-2 {
		answers, cursor = q.answers(width, true)
		answers = answers[:min(len(answers), max(height-2, 1))]
	}
	q.room = max(min(height-len(answers)-1, len(q.body)), 0)
	gap := cells.Row{}
	if q.Scroll(0) {
		where := fmt.Sprintf("rows %d–%d of %d", q.top+1, q.top+q.room, len(q.body))
		gap = cells.Line(cells.Warning.Span("… " + keymap.Hints(where, keys.Hint(keymap.PageDown, "shows more")))).Clip(width)
	}
	rows := append([]cells.Row{}, q.body[q.top:q.top+q.room]...)
	if height > len(answers) {
		rows = append(rows, gap)
	}
	if cursor != nil {
		cursor.Y = len(rows) + min(cursor.Y, len(answers)-1)
	}
	box := frame(q.Title, append(rows, answers...), cursor, keys.Hint(keymap.Submit, "answers"), keys.Hint(keymap.Cancel, q.Exit))
	box.Ink, box.Title.Spans[0].Style.Ink = cells.Warning, cells.Warning
	return box
}

// answers lays out the options, or with brief only the selected one.
func (q *Question) answers(width int, brief bool) (rows []cells.Row, cursor *cells.Point) {
	number := func(i int) cells.Span {
		if i == q.selected {
			return cells.Accent.Bold(fmt.Sprintf("› %d ", i+1))
		}
		return cells.Faint.Span(fmt.Sprintf("  %d ", i+1))
	}
	for i, option := range q.Options {
		if brief && i != q.selected {
			continue
		}
		label := cells.Wrap(width-4, cells.Plain.Span(ansi.Line(option.Label)))
		for _, row := range cells.Indent(label, number(i), cells.Space(4)) {
			if i == q.selected {
				row = row.Fill(width, cells.Selection)
			}
			rows = append(rows, row)
		}
	}
	if q.Own == "" || brief && !q.writing() {
		return rows, nil
	}
	own, cursor := q.own.Prompt(number(len(q.Options)), q.Own, width, 3)
	cursor.Y += len(rows)
	if !q.writing() {
		cursor = nil
	}
	return append(rows, own...), cursor
}
