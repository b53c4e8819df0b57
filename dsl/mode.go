package dsl

// Mode decides the calls that no rule does.
type Mode struct {
	Block
	Read    Decision
	Write   Decision
	Exec    Decision
	Network Decision
	Outside Decision
	Sandbox Sandbox
}

// Decision is the answer to "may this call run?".
type Decision string

// The decisions, loosest first.
const (
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Deny  Decision = "deny"
)

// Sandbox is how closely a program is confined.
type Sandbox string

// The sandboxes, tightest first.
const (
	SandboxReadOnly  Sandbox = "read-only"
	SandboxWorkspace Sandbox = "workspace"
	SandboxNetwork   Sandbox = "network"
	SandboxOff       Sandbox = "off"
)
