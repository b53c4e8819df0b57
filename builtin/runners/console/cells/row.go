package cells

import (
	"slices"
	"strings"
)

// Row is one row of the screen.
type Row struct {
	Spans     []Span
	Continues bool // it is the rest of the row above, which was too long
}

// Line returns a row of spans.
func Line(spans ...Span) Row { return Row{Spans: spans} }

// Space returns blank decoration.
func Space(width int) Span { return Plain.Decor(strings.Repeat(" ", max(width, 0))) }

// Width returns how many cells the row takes.
func (r Row) Width() int {
	total := 0
	for _, span := range r.Spans {
		total += Width(span.Text)
	}
	return total
}

// String returns the row's text, decoration included.
func (r Row) String() string {
	var text strings.Builder
	for _, span := range r.Spans {
		text.WriteString(span.Text)
	}
	return text.String()
}

// Copy returns the text between two columns, without decoration. With no end it takes hanging spaces too.
func (r Row) Copy(from, to int) string {
	var text strings.Builder
	column := 0
	for _, span := range r.Spans {
		for character, width := range Characters(span.Text) {
			if !span.Decor && column+width > from && column < to {
				text.WriteString(character)
			}
			column += width
		}
	}
	return text.String()
}

// Plus returns the row with more spans at its end.
func (r Row) Plus(spans ...Span) Row {
	r.Spans = slices.Concat(r.Spans, spans)
	return r
}

// Restyle returns the row with a change made to the style of the bytes from start to end.
func (r Row) Restyle(start, end int, change func(*Style)) Row {
	before, rest := split(r.Spans, start)
	within, after := split(rest, end-start)
	r.Spans = slices.Concat(before, within, after)
	for i := range within {
		change(&r.Spans[len(before)+i].Style)
	}
	return r
}

// Clip shortens a row that is wider than width, and marks the cut.
func (r Row) Clip(width int) Row {
	text := r.String()
	if width <= 0 {
		return Row{}
	}
	if Fit(text, width) == len(text) {
		return r
	}
	kept, cut := split(r.Spans, Fit(text, width-1))
	return Row{Spans: kept, Continues: r.Continues}.Plus(Span{Text: "…", Style: cut[0].Style, Decor: true})
}

// Fill returns the row padded to exactly width, with paper behind whatever has none of its own.
func (r Row) Fill(width int, paper Colour) Row {
	r = r.Plus(Space(width - r.Width()))
	for i := range r.Spans {
		if r.Spans[i].Style.Paper == Plain {
			r.Spans[i].Style.Paper = paper
		}
	}
	return r
}

// Crop drops whatever hangs past width. What is cropped cannot be copied.
func (r Row) Crop(width int) Row {
	r.Spans, _ = split(r.Spans, Fit(r.String(), width))
	return r
}

// Spread puts two rows at the ends of one. The left gives way first.
func Spread(left, right Row, width int) Row {
	right = right.Clip(width * 2 / 3)
	room := width - right.Width()
	if room < width {
		left = left.Clip(room - 2)
	}
	return left.Clip(room).Fill(room, Plain).Plus(right.Spans...)
}

// Lines splits spans at each newline.
func Lines(spans ...Span) []Row {
	rows := []Row{{}}
	for _, span := range spans {
		first := true
		for text := range strings.SplitSeq(span.Text, "\n") {
			if !first {
				rows = append(rows, Row{})
			}
			first = false
			if last := &rows[len(rows)-1]; text != "" {
				last.Spans = append(last.Spans, Span{text, span.Style, span.Decor})
			}
		}
	}
	return rows
}

// Wrap lays spans out in rows no wider than width.
func Wrap(width int, spans ...Span) []Row {
	var rows []Row
	for _, line := range Lines(spans...) {
		text, rest := line.String(), line.Spans
		for continues := false; text != "" || !continues; continues = true {
			end := Break(text, width)
			row := Row{Continues: continues}
			row.Spans, rest = split(rest, end)
			rows, text = append(rows, row), text[end:]
		}
	}
	return rows
}

// Indent puts one span before the first row, and another before the rest. It reuses the slice.
func Indent(rows []Row, first, rest Span) []Row {
	for i := range rows {
		rows[i].Spans = slices.Concat([]Span{first}, rows[i].Spans)
		first = rest
	}
	return rows
}

// split parts spans at a byte of their joined text. The caller must not change either part.
func split(spans []Span, at int) (before, after []Span) {
	for i, span := range spans {
		if at <= 0 {
			return spans[:i:i], spans[i:]
		}
		if at < len(span.Text) {
			head, tail := span, span
			head.Text, tail.Text = span.Text[:at], span.Text[at:]
			return append(spans[:i:i], head), slices.Concat([]Span{tail}, spans[i+1:])
		}
		at -= len(span.Text)
	}
	return spans, nil
}
