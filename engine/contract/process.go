package contract

import (
	"context"
	"io"
	"time"

	"indus/dsl"
)

// Processes starts programs. No child outlives indus.
type Processes interface {
	// Run waits for the program itself, not for what it leaves in the background.
	// Cancelling ctx, or passing the timeout, ends its whole group. The error is
	// for a program that could not start.
	Run(ctx context.Context, launch Launch) (Exit, error)
	// Start leaves the program running, with a pipe to its stdin.
	Start(launch Launch) (Child, error)
}

// Launch is a program to start.
type Launch struct {
	dsl.Line
	Sandbox  Sandbox
	Stdout   io.Writer // nil discards; it may be the same writer as Stderr
	Stderr   io.Writer
	KeepKeys bool // leave providers' keys in its environment
}

// Sandbox says how a program is confined. The zero value is off.
type Sandbox struct {
	Level     dsl.Sandbox
	Workspace Workspace
	Writable  []string // more folders
}

// Exit is how a program ended.
type Exit struct {
	Code     int // -1 after a signal
	TimedOut bool
}

// Child is a running program.
type Child interface {
	Stdin() io.WriteCloser
	// Wait returns once it has ended and its output has been delivered.
	Wait() Exit
	// Stop ends its whole group, and waits.
	Stop()
}

// Jobs are one session's background programs.
type Jobs interface {
	Start(launch Launch) (JobInfo, error)
	List() []JobInfo
	// Output returns what the job has printed since the last call.
	Output(ctx context.Context, id string) (string, JobInfo, error)
	Input(id, text string) error
	Stop(id string) (JobInfo, error)
}

// JobInfo describes a background program.
type JobInfo struct {
	ID      string    `json:"id"`
	Command string    `json:"command"`
	Started time.Time `json:"started"`
	Running bool      `json:"running"`
	Code    int       `json:"code"`
}
