package cells

import (
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func texts(rows []Row) []string {
	var all []string
	for _, row := range rows {
		all = append(all, row.String())
	}
	return all
}

func TestWrapBreaksBetweenWordsWhereItCan(t *testing.T) {
	for text, want := range map[string][]string{
		"one two three":   {"one two ", "three"},
		"abcdefghijk":     {"abcdefgh", "ijk"},
		"a\n\nb":          {"a", "", "b"},
		"a 世界世界":          {"a 世界世", "界"},
		"  abcdefghi":     {"  abcdef", "ghi"},
		"1234567👩‍👩‍👧 ok": {"1234567", "👩‍👩‍👧 ok"},
	} {
		if got := texts(Wrap(8, Plain.Span(text))); !slices.Equal(got, want) {
			t.Errorf("%q wraps as %q, want %q", text, got, want)
		}
	}
}

func TestWrappedRowsFitAndCopyBackToTheirSource(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "word", " ", "  ", "\n", "\t", "世", "👩‍👩‍👧", "e\u0301"})
	rapid.Check(t, func(t *rapid.T) {
		pieces, width := rapid.SliceOf(piece).Draw(t, "pieces"), rapid.IntRange(4, 12).Draw(t, "width")
		var spans []Span
		for _, text := range pieces {
			spans = append(spans, Plain.Span(text))
		}
		var copied string
		for i, row := range Indent(Wrap(width, spans...), Plain.Decor("> "), Space(2)) {
			if shown := strings.TrimRight(row.String(), " "); Width(shown) > width+2 {
				t.Fatalf("%q is too wide", shown)
			}
			if i > 0 && !row.Continues {
				copied += "\n"
			}
			copied += row.Copy(0, math.MaxInt)
		}
		if want := strings.Join(pieces, ""); copied != want {
			t.Fatalf("copied %q, want %q", copied, want)
		}
	})
}

func TestAWideCharacterInTheLastColumnIsLeftOut(t *testing.T) {
	var grid Grid
	grid.Reset(4, 3)
	grid.Draw(Point{}, 4, Line(Plain.Span("abc世")), Line(Plain.Span("abc👩‍👩‍👧")), Line(Plain.Span("ab世x")), Line(Plain.Span("below")))
	if got, want := grid.String(), "abc\nabc\nab世\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoControlCodeReachesACell(t *testing.T) {
	var grid Grid
	grid.Reset(20, 1)
	grid.Draw(Point{}, 20, Line(Plain.Span("a\x1b[2J\r\n\a\u009b\x9b\tb")))
	for _, cell := range grid.Cells {
		if strings.ContainsFunc(cell.Text, unicode.IsControl) || strings.Contains(cell.Text, "\x9b") {
			t.Errorf("a cell holds %q", cell.Text)
		}
	}
}

func TestSpreadShortensTheLeftFirst(t *testing.T) {
	if got := Spread(Line(Plain.Span("a long title")), Line(Plain.Span("end")), 12).String(); got != "a long…  end" {
		t.Errorf("got %q", got)
	}
}
