package dsl

// Agent is a persona with its tools and limits.
type Agent struct {
	Block
	Prompt      Late
	Model       string
	Fallback    []string
	Thinking    string
	Temperature *float64
	Tools       []string // tools and MCP servers, with decks and "*" expanded; sorted
	AllTools    bool     // "*" was among them, so servers added at run time count too
	Briefing    []string // nil means every section
	Mode        string
	Pipeline    string // empty means turn, or ephemeral for a subagent
	Role        Role
	MaxSteps    int
	Sprite      string
	Budget      Budget
	Verify      []Verify
}

// Role says who may run an agent.
type Role string

// The roles.
const (
	Primary  Role = "primary"
	Subagent Role = "subagent"
	Both     Role = "both"
)

// Verify is a check that must pass before a turn that changed files may end.
type Verify struct {
	Block
	Exec     Exec
	Paths    []string
	Base     string // the folder that Paths are anchored at; empty means the workspace root
	Attempts int
}
