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
