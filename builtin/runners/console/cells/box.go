package cells

import "strings"

// Box is a panel with a border: the editor, a picker, a question.
type Box struct {
	Title  Row // in the top border
	Hint   Row // in the bottom border
	Ink    Colour
	Rows   []Row
	Cursor *Point // within Rows
}

// Point is a place on the screen, or within a part of it.
type Point struct{ X, Y int }

// Inside returns the room for text in a box of this width.
func Inside(width int) int { return max(width-4, 1) }

// Frame returns the box's rows with their border, and its cursor within those.
func (b Box) Frame(width int) ([]Row, *Point) {
	inside := Inside(width)
	label := func(row Row) Row {
		if len(row.Spans) == 0 || inside < 4 {
			return Row{}
		}
		return Line(Space(1)).Plus(row.Clip(inside - 2).Spans...).Plus(Space(1))
	}
	title, hint := label(b.Title), label(b.Hint)
	rule := func(beside Row) string { return strings.Repeat("─", inside+1-beside.Width()) }

	rows := []Row{Line(b.Ink.Decor("╭─")).Plus(title.Spans...).Plus(b.Ink.Decor(rule(title) + "╮"))}
	for _, row := range b.Rows {
		rows = append(rows, Line(b.Ink.Decor("│ ")).Plus(row.Crop(inside).Fill(inside, Plain).Spans...).Plus(b.Ink.Decor(" │")))
	}
	rows = append(rows, Line(b.Ink.Decor("╰"+rule(hint))).Plus(hint.Spans...).Plus(b.Ink.Decor("─╯")))
	if b.Cursor == nil {
		return rows, nil
	}
	return rows, &Point{min(b.Cursor.X, inside) + 2, b.Cursor.Y + 1}
}
