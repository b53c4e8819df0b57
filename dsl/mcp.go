package dsl

// MCP is a Model Context Protocol server: a program, or a URL.
type MCP struct {
	Block
	Exec    Exec
	URL     string
	Headers Late
	When    Late
	Effect  Effect
}
