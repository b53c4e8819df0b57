package dsl

// Rule decides the calls that all of its matchers match.
type Rule struct {
	Block
	Decision Decision
	Reason   string
	When     Late
	Tools    []string // tools and MCP servers, with decks expanded
	Effects  []Effect
	Commands []string
	Paths    []string
	Hosts    []string
	Except   []string
	Base     string // the folder that Paths are anchored at; empty means the workspace root
	Sandbox  Sandbox
}
