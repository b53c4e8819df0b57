package dsl

import (
	"encoding/json"

	"github.com/zclconf/go-cty/cty"
)

// Tool is something that a model can call.
type Tool struct {
	Block
	Effect   Effect
	When     Late
	Builtin  string
	Exec     Exec
	HTTP     *HTTP
	Replaces string  // the tool that this one stands in for, to models whose edit_tool names it
	Params   []Param // in order of declaration
}

// Effect is the kind of thing that a tool does.
type Effect string

// The effects.
const (
	Read    Effect = "read"
	Write   Effect = "write"
	Execute Effect = "exec"
	Network Effect = "network"
)

// Param is one argument of a tool or a workflow.
type Param struct {
	Block
	Type     cty.Type
	Required bool
	Default  json.RawMessage // "null" for one that may just be left out
	Enum     []json.RawMessage
	Flags    bool
}

// HTTP is a request that a tool makes.
type HTTP struct {
	Method  Late
	URL     Late
	Query   Late
	Headers Late
	Body    Late
}

// Deck is a named set of tools.
type Deck struct {
	Block
	Tools []string
}
