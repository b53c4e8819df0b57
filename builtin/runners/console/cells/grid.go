package cells

import (
	"slices"
	"strings"
)

// Cell is one character on the screen. The cells that a wide one covers have no Text.
type Cell struct {
	Text  string
	Style Style
}

// Grid is a whole frame.
type Grid struct {
	Width, Height int
	Cells         []Cell
	Cursor        *Point // nil hides it
}

// Reset blanks the grid, at a size.
func (g *Grid) Reset(width, height int) {
	g.Width, g.Height, g.Cursor = width, height, nil
	g.Cells = slices.Grow(g.Cells[:0], width*height)[:width*height]
	for i := range g.Cells {
		g.Cells[i] = Cell{Text: " "}
	}
}

// Draw paints rows downwards from a point, clipped to width and to the grid.
// Control codes have no width, so none can reach a cell.
func (g *Grid) Draw(at Point, width int, rows ...Row) {
	for i, row := range rows {
		if y := at.Y + i; 0 <= y && y < g.Height && at.X < g.Width {
			paint(g.Cells[y*g.Width+at.X:y*g.Width+min(at.X+max(width, 0), g.Width)], row)
		}
	}
}

func paint(line []Cell, row Row) {
	for _, span := range row.Spans {
		for character, width := range Characters(span.Text) {
			if width > len(line) {
				return
			}
			for i := range width {
				switch {
				case character == "\t":
					line[i] = Cell{" ", span.Style}
				case i == 0:
					line[i] = Cell{character, span.Style}
				default:
					line[i] = Cell{"", span.Style}
				}
			}
			line = line[width:]
		}
	}
}

// String returns the grid's text, without the blanks that end its lines.
func (g *Grid) String() string {
	var text strings.Builder
	for line := range slices.Chunk(g.Cells, max(g.Width, 1)) {
		var row strings.Builder
		for _, cell := range line {
			row.WriteString(cell.Text)
		}
		text.WriteString(strings.TrimRight(row.String(), " ") + "\n")
	}
	return text.String()
}
