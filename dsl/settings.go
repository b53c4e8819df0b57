package dsl

import "time"

// Settings are the choices that belong to no named block.
type Settings struct {
	Agent        string
	Model        string
	UtilityModel string
	Mode         string
	Thinking     string // off, minimal, low, medium, high or max; empty leaves it to the model
	Theme        string
	Motion       string   // full or still
	Writable     []string // absolute
	Compaction   Compaction
	Budget       Budget
	Insight      Insight
	Subagents    Subagents
	Undo         Undo
}

// Compaction says when history is shortened, as shares of the model's context.
type Compaction struct {
	Auto      bool
	Threshold float64 // shorten once a request would be this full
	Keep      float64 // recent history that stays as it is
}

// Budget limits what a session may spend. Zero means no limit.
type Budget struct {
	USD    float64
	Tokens int
	Time   time.Duration
}

// Insight says where spans go. With neither File nor Endpoint it is off.
type Insight struct {
	File     string
	Endpoint string
	Headers  Late
	Sample   float64
}

// Subagents limits delegation.
type Subagents struct {
	Depth    int
	Parallel int
	PerTurn  int
}

// Undo limits the snapshots behind undo.
type Undo struct {
	QuotaMB   int
	MaxFileMB int
}
