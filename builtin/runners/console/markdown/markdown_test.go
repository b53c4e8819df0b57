package markdown

import (
	"fmt"
	"strings"
	"testing"

	"indus/builtin/runners/console/cells"
)

func shown(rows []cells.Row) string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, strings.TrimRight(row.String(), " "))
	}
	return strings.Join(lines, "\n")
}

func TestRender(t *testing.T) {
	for name, test := range map[string]struct{ source, want string }{
		"inline marks":   {"# Title\n**a** *b* `c` ~~d~~", "Title\n\na b c d"},
		"links":          {"[docs](http://a.b) <http://c.d>", "docs (http://a.b)\nhttp://c.d"},
		"lists":          {"- a\n  - b\n- [x] c\n\n9. d\n9. e", "• a\n  • b\n✓ c\n\n9. d\n10. e"},
		"quotes":         {"> a\n> b", "│ a\n│ b"},
		"markup is text": {"a List<T> b\n\n<div>x</div>", "a List<T> b\n\n<div>x</div>"},
		"control codes":  {"a\x1b[2Jb &#27;c&#7;\r\nd", "ab\nd"},
		"tables":         {"|a|num|\n|-|-:|\n|世界|1|", "a    │ num\n─────┼────\n世界 │   1"},
		"narrow tables":  {"|a|b|\n|-|-|\n|one two three four|five|", "a             │ b\n──────────────┼─────\none two three │ five\nfour          │"},
		"wide tables":    {"|a|b|c|\n|-|-|-|\n|first one|second one|third one|", "a: first one\nb: second one\nc: third one"},
	} {
		if got := shown(Render(test.source, 20)); got != test.want {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, test.want)
		}
	}
}

func TestCodeIsHighlighted(t *testing.T) {
	row := Render("```go\nreturn 1\n```", 20)[0]
	if span := row.Spans[1]; span.Text != "return" || span.Style.Ink != cells.Keyword {
		t.Errorf("got %+v", row.Spans)
	}
}

const sample = "# Plan\n\nFirst *this*,\nthen that.\n\n- one\n\n  more\n- two\n\n```go\nfunc f() {\n\nx := 1\n}\n```\n\n|a|b|\n|-|-|\n|1|2|\n\n> done\n"

func TestAStreamEndsAsTheWholeWouldLook(t *testing.T) {
	for width := range 40 {
		var stream Stream
		var rows []cells.Row
		for end := range len(sample) + 1 {
			rows = stream.Rows(sample[:end], width)
		}
		if got, want := shown(rows), shown(Render(sample, width)); got != want {
			t.Errorf("at width %d:\n%s\nwant:\n%s", width, got, want)
		}
	}
}

// shapes are long messages, as the start of each and a piece to repeat.
var shapes = map[string][2]string{
	"paragraphs": {"", "Some **words** here.\n\n"},
	"one line":   {"", "word "},
	"list":       {"", "- an item\n"},
	"code":       {"```go\n", "x := f(1)\n\n"},
	"table":      {"|a|b|\n|-|-|\n", "|one|two|\n"},
}

func TestOnlyTheEndOfAStreamIsLaidOutAgain(t *testing.T) {
	for name, shape := range shapes {
		var stream Stream
		text := shape[0] + strings.Repeat(shape[1], 2000)
		rows := stream.Rows(text, 60)
		if tail := len(text) - stream.settled; tail > 2*longestTail {
			t.Errorf("%s: %d bytes are unsettled", name, tail)
		}
		if got := shown(rows); strings.ContainsAny(got, "`|*") {
			t.Errorf("%s: a piece lost its form:\n%.400s", name, got)
		}
	}
}

func BenchmarkToken(b *testing.B) {
	for _, name := range []string{"paragraphs", "code"} {
		for _, size := range []int{1 << 10, 256 << 10} {
			b.Run(fmt.Sprintf("%s/%dKB", name, size>>10), func(b *testing.B) {
				shape := shapes[name]
				var stream Stream
				var text strings.Builder
				text.WriteString(shape[0] + strings.Repeat(shape[1], size/len(shape[1])))
				stream.Rows(text.String(), 100)
				for b.Loop() {
					text.WriteString(shape[1])
					stream.Rows(text.String(), 100)
				}
			})
		}
	}
}
