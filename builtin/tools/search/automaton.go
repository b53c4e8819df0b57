package search

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// automaton matches a regular expression against lines at one table look-up a
// byte, where package regexp follows every live instruction. Its states are sets
// of the program's instructions, and are built as the text calls for them.
type automaton struct {
	program *syntax.Prog
	states  []state
	rows    map[string]int32 // by the state's key
	table   []int32          // for each state a row of 256: the row that each byte leads to
	wide    map[move]int32   // the same, for characters outside ASCII
	visited []bool           // scratch, by instruction
}

// state is where matching stands between two characters.
type state struct {
	waiting  []uint32 // instructions, before their empty moves are followed
	previous rune     // stands for the kind of the last character: a word's, another, or none
}

type move struct {
	row       int32
	character rune
}

const (
	lineStart int32 = 0 // the first row
	unknown   int32 = -1
	matched   int32 = -2

	lineEdge  rune = -1
	maxStates int  = 2000 // then the table is built anew, which bounds its memory
)

func newAutomaton(program *syntax.Prog) *automaton {
	a := &automaton{program: program, visited: make([]bool, len(program.Inst))}
	a.forget()
	return a
}

func (a *automaton) forget() {
	a.states, a.table = a.states[:0], a.table[:0]
	a.rows, a.wide = map[string]int32{}, map[move]int32{}
	a.rowOf(state{previous: lineEdge})
}

// find returns an offset in the first line of text that matches, where the match
// ends, or -1. The text starts at the start of a line.
func (a *automaton) find(text []byte) int {
	row := lineStart
	for at := 0; at < len(text); {
		var passed int
		row, passed = run(a.table, row, text[at:])
		if at += passed; at == len(text) {
			break
		}
		var size int
		if row, size = a.step(row, text[at:]); row == matched {
			return at
		}
		at += size
	}
	if len(text) > 0 && text[len(text)-1] != '\n' {
		if row, _ = a.step(row, newline); row == matched {
			return len(text) - 1
		}
	}
	return -1
}

// run follows the table as far as it goes.
func run(table []int32, row int32, text []byte) (int32, int) {
	for at, b := range text {
		next := table[int(row)+int(b)]
		if next < 0 {
			return row, at
		}
		row = next
	}
	return row, len(text)
}

// step takes the first character of text, and remembers where it led.
func (a *automaton) step(row int32, text []byte) (next int32, size int) {
	character, size := utf8.DecodeRune(text)
	if character == '\r' && len(text) > 1 && text[1] == '\n' {
		return row, 1
	}
	// A CR stays out of the table, since what it means depends on the next byte.
	inTable := character < utf8.RuneSelf && character != '\r'
	if inTable && a.table[row+character] != unknown {
		return a.table[row+character], size
	}
	if next, known := a.wide[move{row, character}]; known {
		return next, size
	}

	from := a.states[row/256]
	if len(a.states) >= maxStates || len(a.wide) >= 32*maxStates {
		a.forget()
		row = a.rowOf(from)
	}
	next = a.advance(from, character)
	if inTable {
		a.table[row+character] = next
	} else {
		a.wide[move{row, character}] = next
	}
	return next, size
}

// advance works out a move. A match may begin anywhere, so the program's start always waits too.
func (a *automaton) advance(from state, character rune) int32 {
	if character == '\n' {
		character = lineEdge
	}
	holds := syntax.EmptyOpContext(from.previous, character)
	to := state{previous: ' '}
	if syntax.IsWordChar(character) {
		to.previous = 'a'
	}

	clear(a.visited)
	for pending := append(slices.Clone(from.waiting), uint32(a.program.Start)); len(pending) > 0; {
		at := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; a.visited[at] {
			continue
		}
		a.visited[at] = true
		switch instruction := &a.program.Inst[at]; instruction.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, instruction.Out, instruction.Arg)
		case syntax.InstNop, syntax.InstCapture:
			pending = append(pending, instruction.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(instruction.Arg)&^holds == 0 {
				pending = append(pending, instruction.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if instruction.MatchRune(character) {
				to.waiting = append(to.waiting, instruction.Out)
			}
		}
	}
	if character == lineEdge {
		return lineStart
	}
	slices.Sort(to.waiting)
	to.waiting = slices.Compact(to.waiting)
	return a.rowOf(to)
}

func (a *automaton) rowOf(s state) int32 {
	key := []byte{byte(s.previous)}
	for _, at := range s.waiting {
		key = binary.AppendUvarint(key, uint64(at))
	}
	row, known := a.rows[string(key)]
	if !known {
		row = int32(len(a.table))
		a.rows[string(key)] = row
		a.states = append(a.states, s)
		for range 256 {
			a.table = append(a.table, unknown)
		}
	}
	return row
}
