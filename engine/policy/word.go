package policy

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// word is one argument of a command, as the program would get it.
type word struct {
	text       string // the source, if it is dynamic
	dynamic    bool   // its value is known only when the script runs
	glob       bool
	assignment bool // NAME=value, before the program
}

func (w word) unknown() bool { return w.dynamic }

func literals(argv []string) []word {
	var words []word
	for _, text := range argv {
		words = append(words, word{text: text})
	}
	return words
}

func texts(words []word) []string {
	var all []string
	for _, w := range words {
		all = append(all, w.text)
	}
	return all
}

// spell writes a command as one would type it.
func spell(words []word) string {
	spelled := texts(words)
	for i, w := range words {
		if w.dynamic || w.glob || w.assignment {
			continue
		}
		if quoted, err := syntax.Quote(w.text, syntax.LangBash); err == nil && strings.ContainsAny(w.text, " \t\n'\";&|<>$") {
			spelled[i] = quoted
		}
	}
	return strings.Join(spelled, " ")
}

// withoutAssignments starts at the program. A bare assignment has none.
func withoutAssignments(words []word) []word {
	if start := slices.IndexFunc(words, func(w word) bool { return !w.assignment }); start >= 0 {
		return words[start:]
	}
	return nil
}

// expand removes quotes, and expands braces, "~" and the few variables whose values are known.
func (r *reader) expand(source *syntax.Word) []word {
	const mostBraces = 4 // each multiplies the words
	if !r.spend(len(r.source(source)) / bytesPerUnit) {
		return []word{{dynamic: true}}
	}
	text := source.Lit()
	if text != "" && !strings.ContainsAny(text, `\{~`) {
		return []word{{text: text, glob: isGlob(text)}}
	}
	braces := 0
	glob := false
	for _, part := range source.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			glob = glob || isGlob(literal.Value)
			braces += strings.Count(literal.Value, "{")
		}
	}
	if r.known(source.Parts) && braces <= mostBraces {
		fields, err := expand.Fields(&expand.Config{Env: expand.FuncEnviron(r.variable)}, source)
		if r.spend(len(fields)) && err == nil {
			words := literals(fields)
			for i := range words {
				words[i].glob = glob
			}
			return words
		}
	}
	return []word{{text: r.source(source), dynamic: true}}
}

func isGlob(text string) bool {
	_, bracketed, _ := strings.Cut(text, "[")
	return strings.ContainsAny(text, "*?") || strings.Contains(bracketed, "]")
}

func (r *reader) known(parts []syntax.WordPart) bool {
	return r.spend(1) && !slices.ContainsFunc(parts, func(part syntax.WordPart) bool {
		switch part := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			return false
		case *syntax.DblQuoted:
			return !r.known(part.Parts)
		case *syntax.ParamExp:
			return r.variable(strings.Trim(r.source(part), "${}")) == ""
		default:
			return true
		}
	})
}

// variable returns the value of one of the variables that name a known folder, else "".
func (r *reader) variable(name string) string {
	if slices.Contains(r.assigned, name) {
		return ""
	}
	switch name {
	case "HOME":
		return r.places.home
	case "PWD":
		return r.dir
	case "TMPDIR":
		return r.places.temp
	}
	return ""
}

func (r *reader) source(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(r.text))
	return r.text[min(int(node.Pos().Offset()), end):end]
}
