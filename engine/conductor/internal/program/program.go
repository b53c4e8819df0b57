// Package program runs the programs that blocks declare, such as hooks, checks and steps, and the user's own commands.
package program

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"indus/dsl"
	"indus/engine/conductor/internal/setup"
	"indus/engine/contract"
	"indus/engine/workspace/spill"
)

// Defaults are the sandbox and the timeout of a program whose block sets none.
type Defaults struct {
	Sandbox dsl.Sandbox
	Timeout time.Duration
}

// Prepare readies a declared program to run in the conversation's workspace.
func Prepare(s *setup.Setup, exec dsl.Exec, scope dsl.Scope, defaults Defaults) (contract.Launch, error) {
	line, err := exec.Line(scope)
	if exec.Dir != "" {
		line.Dir = s.Place(exec.Dir)
	}
	line.Timeout = cmp.Or(line.Timeout, defaults.Timeout)
	return contract.Launch{Line: line, Sandbox: s.Sandbox(cmp.Or(exec.Sandbox, defaults.Sandbox))}, err
}

// Capture runs a program and returns its output, capped, with a last line that says how it failed.
// Output that is too long is kept whole in a file of this name.
func Capture(ctx context.Context, s *setup.Setup, launch contract.Launch, name string) (output string, ok bool) {
	writer := spill.New(s.Spill, name)
	filter := s.Redactor.Filter(writer)
	both := &merger{into: filter}
	stdout, stderr := both.and(launch.Stdout), both.and(launch.Stderr)
	if launch.Stdout == launch.Stderr {
		stderr = stdout // one pipe keeps their order
	}
	launch.Stdout, launch.Stderr = stdout, stderr
	exit, err := s.Processes.Run(ctx, launch)
	filter.Close()
	writer.Close()

	output = strings.ToValidUTF8(strings.TrimRight(writer.Text(), "\n"), "\uFFFD") + SandboxNotes(launch.Sandbox)
	switch {
	case err != nil:
		output += "\n" + err.Error()
	case exit.TimedOut:
		output += fmt.Sprintf("\nTimed out after %s.", launch.Timeout)
	case exit.Code != 0:
		output += fmt.Sprintf("\nExit status %d.", exit.Code)
	default:
		return output, true
	}
	return strings.TrimLeft(output, "\n"), false
}

// SandboxNotes returns a line for each thing that a sandbox has stopped, each after a newline.
func SandboxNotes(sandbox contract.Sandbox) string {
	if sandbox.Overseer == nil {
		return ""
	}
	var notes string
	for _, block := range sandbox.Overseer.Blocks() {
		notes += "\n[" + block.Text + "]"
	}
	return notes
}

// Head keeps the first 4 MB that are written to it.
type Head []byte

func (h *Head) Write(data []byte) (int, error) {
	const most = 4 << 20
	*h = append(*h, data[:min(len(data), most-len(*h))]...)
	return len(data), nil
}

// Text returns them as UTF-8. A program that prints a file also prints its byte order mark.
func (h Head) Text() string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), h) // bad input is replaced, not refused
	return string(text)
}

// merger copies several streams into one writer.
type merger struct {
	mu   sync.Mutex
	into io.Writer
}

func (m *merger) Write(data []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.into.Write(data)
}

// and returns a stream that also goes to own, unless that is nil.
func (m *merger) and(own io.Writer) io.Writer {
	if own == nil {
		return m
	}
	return io.MultiWriter(m, own)
}
