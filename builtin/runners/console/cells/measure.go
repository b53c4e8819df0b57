package cells

import (
	"iter"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

const tabWidth = 4

// Characters yields each character of text, as a reader would count them, with its width in cells.
func Characters(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for text != "" {
			character, width := First(text)
			if !yield(character, width) {
				return
			}
			text = text[len(character):]
		}
	}
}

// First returns the first character of text, and its width. A control code has none.
func First(text string) (character string, width int) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case r == '\t':
		return "\t", tabWidth
	case unicode.IsControl(r), r == utf8.RuneError && size <= 1:
		return text[:size], 0
	case size == 1 && (len(text) == 1 || text[1] < utf8.RuneSelf):
		return text[:1], 1
	}
	character, _, width, _ = uniseg.FirstGraphemeClusterInString(text, -1)
	return character, width
}

// Width returns how many cells text takes.
func Width(text string) int {
	total := 0
	for _, width := range Characters(text) {
		total += width
	}
	return total
}

// Fit returns the length of the longest start of text that fits in width.
func Fit(text string, width int) int {
	end := 0
	for character, w := range Characters(text) {
		if width -= w; width < 0 {
			break
		}
		end += len(character)
	}
	return end
}

// Break returns the length of the first row of a line that is wrapped to width.
// It breaks between words where it can. Spaces at the break hang past the edge,
// so that the rows join to exactly the line.
func Break(line string, width int) int {
	end, gap, used, begun := 0, 0, 0, false
	for character, w := range Characters(line) {
		space := character == " "
		if w > 1 && begun && character != "\t" {
			gap = end
		}
		if used += w; used > width && end > 0 && (!space || !begun) {
			if gap > 0 {
				return gap
			}
			return end
		}
		end += len(character)
		if space && begun {
			gap = end
		}
		begun = begun || !space && character != "\t"
	}
	return end
}
