package files

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// finding is where a text occurs in a file, at the first tolerance that finds it at all.
type finding struct {
	text      string // the file
	padded    bool   // text has gained a final line ending, which the file lacks
	old       string
	tolerance tolerance
	matches   []match
}

// match is a span of the file with as many lines as the text that was sought.
type match struct {
	start, end int
	indenter   *indenter // nil when the indentation is the same
}

// search tries each tolerance in turn. It never settles for what is merely similar.
func search(text, old string) finding {
	return searchWhere(text, old, func(string, match) bool { return true })
}

// searchWhere counts only the matches that accept lets through.
func searchWhere(text, old string, accept func(text string, m match) bool) finding {
	found := finding{text: text, old: old}
	for ; ; found.tolerance++ {
		found.matches = found.occurrences(accept)
		if len(found.matches) > 0 || found.tolerance == indentation || strings.TrimSpace(old) == "" {
			return found
		}
		if !strings.HasSuffix(found.text, "\n") {
			found.text, found.padded = withFinalEnding(text), true
		}
	}
}

// In a repetitive file the cost of a search is the product of both lengths, so it has bounds.
const (
	mostOverlapping = 100      // matches; past this, those that overlap are not sought
	mostMisaligned  = 16 << 20 // bytes of matches that are nested differently; then it gives up
)

// occurrences returns the matches, overlapping ones too.
func (f finding) occurrences(accept func(string, match) bool) []match {
	haystack, needle := fold(f.text, f.tolerance), fold(f.old, f.tolerance).text
	// Blanks that were folded off the ends of the needle match only blanks that
	// were folded off the file: "a " is not in "ab".
	toLineEnd := f.tolerance >= trailingBlanks && strings.TrimRight(f.old, blanks) != f.old
	fromLineStart := f.tolerance >= indentation && strings.TrimLeft(f.old, blanks) != f.old

	var matches []match
	step := sync.OnceValue(func() int { return stepOf(f.text) })
	free, misaligned := 0, 0
	for at := 0; misaligned < mostMisaligned; at++ {
		index := strings.Index(haystack.text[at:], needle)
		if index < 0 {
			return matches
		}
		at += index
		atLineStart := at == 0 || haystack.text[at-1] == '\n'
		if fromLineStart && !atLineStart || toLineEnd && !strings.HasPrefix(haystack.text[at+len(needle):], "\n") {
			continue
		}
		var m match
		m.start, m.end = haystack.original(at, at+len(needle))
		if f.tolerance == indentation {
			var fits bool
			if m, fits = f.align(m, atLineStart, step()); !fits {
				misaligned += len(needle)
				continue
			}
		}
		if !accept(f.text, m) {
			continue
		}
		if at >= free {
			free = at + len(needle)
		}
		if matches = append(matches, m); len(matches) > mostOverlapping {
			at = free - 1
		}
	}
	return nil
}

// align works out how the file's indentation answers to that of the old text.
// Lines that are nested differently do not match.
func (f finding) align(m match, atLineStart bool, fileStep int) (match, bool) {
	if atLineStart {
		start := len(strings.TrimRight(f.text[:m.start], blanks))
		if fit := fitIndenter(f.old, f.text[start:m.end], fileStep); fit != nil {
			return match{start, m.end, fit}, true
		}
	}
	if indentOf(f.old) != "" {
		return m, false
	}
	// The old text starts after its first line's indentation.
	_, oldRest, _ := strings.Cut(f.old, "\n")
	_, fileRest, _ := strings.Cut(f.text[m.start:m.end], "\n")
	if m.indenter = fitIndenter(oldRest, fileRest, fileStep); m.indenter != nil {
		m.indenter.skipFirst = true
	}
	return m, m.indenter != nil
}

// apart drops each match that overlaps the one before.
func apart(matches []match) []match {
	var kept []match
	for _, m := range matches {
		if len(kept) == 0 || m.start >= kept[len(kept)-1].end {
			kept = append(kept, m)
		}
	}
	return kept
}

// lines names the lines on which the matches start.
func (f finding) lines() string {
	const most = 20
	var numbers []string
	line, counted := 1, 0
	for _, m := range f.matches[:min(len(f.matches), most)] {
		line += strings.Count(f.text[counted:m.start], "\n")
		counted = m.start
		numbers = append(numbers, fmt.Sprint(line))
	}
	switch numbers = slices.Compact(numbers); {
	case len(f.matches) > most:
		return fmt.Sprintf("lines %s and %d more places", strings.Join(numbers, ", "), len(f.matches)-most)
	case len(numbers) == 1:
		return "line " + numbers[0]
	}
	return "lines " + strings.Join(numbers, ", ")
}
