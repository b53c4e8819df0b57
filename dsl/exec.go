package dsl

import "time"

// Exec is how a block names a program to run.
type Exec struct {
	Run     Late
	Shell   string
	Dir     string  // absolute; empty means the workspace root
	Sandbox Sandbox // empty means the default for the kind of block
	Env     Late
	Stdin   Late
	Timeout time.Duration
}

// Set reports whether a program was given.
func (e Exec) Set() bool { return e.Run.Set() || e.Shell != "" }

// Line is a program that is ready to start. It has an Argv or a Script.
type Line struct {
	Argv    []string
	Script  string
	Dir     string
	Env     []string // NAME=value, added to the inherited environment
	Stdin   string
	Timeout time.Duration // zero means none
}
