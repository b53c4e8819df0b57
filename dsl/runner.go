package dsl

// Runner is a way to drive a session.
type Runner struct {
	Block
	Builtin  string
	Priority int
	Accepts  Late
	Format   string
	Agent    string
	Mode     string
}
