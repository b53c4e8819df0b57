package dsl

import "encoding/json"

// LSP is a language server.
type LSP struct {
	Block
	Exec       Exec
	Extensions []string
	Roots      []string // files that mark the root of a project
	Options    json.RawMessage
}

func (l *LSP) fields() []field {
	return append(l.Exec.fields(beforeTools),
		texts("extensions", &l.Extensions, "The endings of the files that it serves, such as `\".go\"`.").must(),
		texts("roots", &l.Roots, "Files that mark the root of a project."),
		object("options", &l.Options, "Its initialization options."),
	)
}

func (l *LSP) finish(d *decoder) { l.Exec.require(d) }
