//go:build !linux

package sandbox

import "os/exec"

// Cells exist only on Linux.
type Cells struct{}

// Reexec has nothing to do on this system.
func Reexec() {}

// Start returns ErrNoCell.
func (*Cells) Start(*Plan, *exec.Cmd) (Guest, error) { return nil, ErrNoCell }

// Failure returns nil: nothing was tried.
func (*Cells) Failure() error { return nil }

// Close has nothing to end.
func (*Cells) Close() {}
