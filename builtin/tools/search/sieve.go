package search

import (
	"bytes"
	"math"
	"strings"
)

// needle is a text that is sought by its rarest byte, since the processor can
// look for one byte many times faster than for anything else.
type needle struct {
	text     []byte
	foldCase bool
	rare     byte
	offset   int // of rare in text
}

// needlesFor returns one needle, or one for each case of the rare byte.
func needlesFor(text []byte, foldCase bool) []needle {
	if foldCase {
		text = bytes.ToLower(text)
	}
	offset := 0
	for i := range text {
		if frequency(text[i]) < frequency(text[offset]) {
			offset = i
		}
	}
	rare := text[offset]
	needles := []needle{{text, foldCase, rare, offset}}
	if foldCase && 'a' <= rare && rare <= 'z' {
		needles = append(needles, needle{text, foldCase, rare - 'a' + 'A', offset})
	}
	return needles
}

// frequency estimates the share of source code that is this byte.
func frequency(b byte) float64 {
	const commonestFirst = " e\tt0rnaiso,c.lxud()pf/m\"1g=hA_vb2SyRT{}ECI:MP4O63D8NwLkF5V-*B9U7[]G'X&H<!\\W+Yz;>`%KjqZ|Q$#J^?@~"
	rank := strings.IndexByte(commonestFirst, b)
	if rank < 0 {
		rank = len(commonestFirst)
	}
	return 0.06 * math.Pow(0.94, float64(rank))
}

// cost estimates the time, in nanoseconds a byte, of sieving with these needles
// and then running the automaton over the lines that pass.
func cost(needles []needle) (total float64) {
	const sweep, stop, line = 0.03, 12, 150
	for _, n := range needles {
		stops := frequency(n.rare)
		total += sweep + stops*stop + stops*math.Pow(0.25, float64(len(n.text)-1))*line
	}
	return total
}

// index returns where the needle next starts, or -1.
func (n *needle) index(text []byte, from int) int {
	for at := from + n.offset; at < len(text); at++ {
		skip := bytes.IndexByte(text[at:], n.rare)
		if skip < 0 {
			break
		}
		at += skip
		start := at - n.offset
		if end := start + len(n.text); end <= len(text) && n.equals(text[start:end]) {
			return start
		}
	}
	return -1
}

func (n *needle) equals(candidate []byte) bool {
	if n.foldCase {
		return candidate[0]|0x20 == n.text[0]|0x20 && bytes.EqualFold(candidate, n.text)
	}
	return candidate[0] == n.text[0] && bytes.Equal(candidate, n.text)
}

// sieve skips the text that holds none of its needles.
type sieve struct {
	needles []needle
	ahead   []int // where each needle was last found in the present text
}

// newSieve returns nil when sieving would be slower than the automaton alone.
func newSieve(needles []needle) *sieve {
	const automatonCost = 1.5
	if needles == nil || cost(needles) > automatonCost {
		return nil
	}
	return &sieve{needles: needles, ahead: make([]int, len(needles))}
}

// reset readies the sieve for another text.
func (s *sieve) reset() {
	if s != nil {
		for i := range s.ahead {
			s.ahead[i] = -1
		}
	}
}

// next returns where the first needle at or after from starts, or -1.
func (s *sieve) next(text []byte, from int) int {
	first := len(text)
	for i := range s.needles {
		if s.ahead[i] < from {
			if s.ahead[i] = s.needles[i].index(text, from); s.ahead[i] < 0 {
				s.ahead[i] = len(text)
			}
		}
		first = min(first, s.ahead[i])
	}
	if first == len(text) {
		return -1
	}
	return first
}
