package dsl

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
)

const largestSprite = 256 // pixels, across or down

// Animation is a row of frames of one size.
type Animation struct {
	Block
	Frame         time.Duration // how long each shows
	Width, Height int
	Frames        []string // each holds Width × Height palette keys, row by row

	sheet  string
	source *attribute
}

func (a *Animation) fields() []field {
	return []field{
		value("frame", &a.Frame, "duration", atLeast(time.Millisecond, readDuration), "How long each frame shows.").or("250ms"),
		value("sheet", &a.sheet, "string", readFilled, "The frames, side by side and parted by spaces: a character for each pixel.").must(),
	}
}

func (a *Animation) finish(d *decoder) {
	a.source = d.body.attributes["sheet"]
	var frames [][]byte
	for line := range strings.Lines(a.sheet) {
		row := strings.Fields(line)
		if len(row) == 0 {
			continue
		}
		if frames == nil {
			frames, a.Width = make([][]byte, len(row)), utf8.RuneCountInString(row[0])
		}
		if len(row) != len(frames) {
			d.errorf(a.placeOf(line), "Ragged sheet", "The number of frames in this row is %d, but in the first it is %d.", len(row), len(frames))
			return
		}
		for i, keys := range row {
			if width := utf8.RuneCountInString(keys); width != a.Width {
				d.errorf(a.placeOf(line), "Ragged sheet", "Frame %d is %d wide in this row, but the sheet begins %d wide.", i+1, width, a.Width)
				return
			}
			frames[i] = append(frames[i], keys...)
		}
		if a.Height++; max(a.Width, a.Height) > largestSprite {
			d.errorf(a.placeOf(line), "Sprite too large", "A frame may be at most %d pixels across and down.", largestSprite)
			return
		}
	}
	for _, frame := range frames {
		a.Frames = append(a.Frames, string(frame))
	}
}

// checkColours reports the first character of the sheet that the sprite has no colour for.
func (a *Animation) checkColours(d *decoder, of *Sprite) {
	for line := range strings.Lines(a.sheet) {
		for _, key := range strings.Join(strings.Fields(line), "") {
			if _, known := of.Palette[byte(key)]; key == '.' || known && key < utf8.RuneSelf {
				continue
			}
			place, hint := a.placeOf(line), ""
			if palette := d.body.attributes["palette"]; palette != nil && palette.prior() != nil {
				hint = " A palette replaces the one before it; to change a few colours, write merge(super.palette, { … })."
				if a.source.file.layer.kind == Bundled {
					place = palette.place
				}
			}
			d.errorf(place, "Unknown colour", "The palette of sprite.%s has no %q.%s", of.Name, string(key), hint)
			return
		}
	}
}

// placeOf returns where a row is written, or else where the whole sheet is.
func (a *Animation) placeOf(row string) hcl.Range {
	whole := a.source.expr.Range()
	at, row := whole.Start, strings.TrimSpace(row)
	for line := range strings.Lines(string(whole.SliceBytes(a.source.file.source))) {
		if strings.TrimSpace(line) == row {
			indent := strings.Index(line, row)
			start := hcl.Pos{Line: at.Line, Column: at.Column + indent, Byte: at.Byte + indent}
			end := hcl.Pos{Line: at.Line, Column: start.Column + utf8.RuneCountInString(row), Byte: start.Byte + len(row)}
			return hcl.Range{Filename: whole.Filename, Start: start, End: end}
		}
		at = hcl.Pos{Line: at.Line + 1, Column: 1, Byte: at.Byte + len(line)}
	}
	return whole
}
