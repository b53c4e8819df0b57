// Package process starts every program that indus runs, and sees that each one ends.
//
// A child leads a session of its own, so it has no terminal, and it is stopped
// together with everything that it started.
package process

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"indus/engine/contract"
	"indus/engine/process/sandbox"
)

// Options configure a Supervisor.
type Options struct {
	Dirs contract.Dirs
	// Unless a Launch has KeepKeys, its program inherits no variable that is named
	// by HideEnv, nor one whose value is among the Secrets. Either may be nil.
	HideEnv func() []string
	Secrets func() []string
}

// Supervisor implements contract.Processes.
type Supervisor struct {
	options  Options
	cells    sandbox.Cells
	watchdog watchdog

	// Starts share this lock, so that Close sees every child.
	lifetime sync.RWMutex
	closed   bool

	mutex    sync.Mutex
	children map[*child]struct{} // running, or with a pipe that something in the background holds
}

var errClosed = errors.New("indus is shutting down")

// New returns a Supervisor. It does no I/O.
func New(options Options) *Supervisor {
	return &Supervisor{options: options, children: map[*child]struct{}{}}
}

// Reexec belongs on the first line of main. It returns at once, unless this
// process was started to keep a sandbox or to probe one. A program that never
// calls it still has sandboxes, but without the protections that need namespaces.
func Reexec() {
	sandbox.Reexec()
	if len(os.Args) == 5 && os.Args[1] == probeArgument {
		probeFromInside(os.Args[2], os.Args[3], os.Args[4])
		os.Exit(0)
	}
	canProbe.Store(true)
}

// CanSandbox reports whether this system can confine a program. Where it cannot,
// a Launch runs unconfined, and it falls to the policy to ask first.
func CanSandbox() bool { return sandbox.Available() }

// Run runs a program to its end.
func (s *Supervisor) Run(ctx context.Context, launch contract.Launch) (contract.Exit, error) {
	if err := ctx.Err(); err != nil {
		return contract.Exit{Code: -1}, err
	}
	plan := sandbox.NewPlan(launch.Sandbox, s.options.Dirs)
	running, err := s.start(launch, plan, launch.Stdin != "")
	if err != nil {
		return contract.Exit{Code: -1}, err
	}
	if running.stdin != nil {
		go func() {
			// A program need not read its input.
			_, _ = io.WriteString(running.stdin, launch.Stdin)
			running.stdin.Close()
		}()
	}
	defer context.AfterFunc(ctx, running.Stop)()
	exit := running.Wait()
	if notes := plan.SetAside(); len(notes) > 0 && launch.Stderr != nil {
		_, _ = io.WriteString(launch.Stderr, strings.Join(notes, "\n")+"\n")
	}
	return exit, nil
}

// Start starts a program and leaves it running. Its input comes from the
// Child's Stdin, not from the Launch.
func (s *Supervisor) Start(launch contract.Launch) (contract.Child, error) {
	running, err := s.start(launch, sandbox.NewPlan(launch.Sandbox, s.options.Dirs), true)
	if err != nil {
		return nil, err
	}
	return running, nil
}

func (s *Supervisor) start(launch contract.Launch, plan *sandbox.Plan, withInput bool) (*child, error) {
	s.lifetime.RLock()
	defer s.lifetime.RUnlock()
	if s.closed {
		return nil, errClosed
	}
	cmd, err := s.command(launch)
	if err != nil {
		return nil, err
	}
	streams, err := connect(cmd, launch, withInput)
	if err != nil {
		return nil, err
	}
	group, err := s.spawn(cmd, plan)
	streams.release()
	if err != nil {
		streams.close()
		return nil, err
	}

	running := &child{group: group, streams: streams, done: make(chan struct{})}
	s.mutex.Lock()
	s.children[running] = struct{}{}
	s.mutex.Unlock()
	go func() {
		running.watch(launch.Timeout)
		streams.drained.Wait()
		s.mutex.Lock()
		delete(s.children, running)
		s.mutex.Unlock()
	}()
	return running, nil
}

// Close ends every child, and whatever they left in the background.
func (s *Supervisor) Close() error {
	s.lifetime.Lock()
	defer s.lifetime.Unlock()
	s.closed = true

	s.mutex.Lock()
	children := slices.Collect(maps.Keys(s.children))
	s.mutex.Unlock()
	var stopping sync.WaitGroup
	for _, running := range children {
		stopping.Go(func() {
			running.Stop()
			running.close()
		})
	}
	stopping.Wait()
	s.cells.Close()
	s.watchdog.close()
	return nil
}
