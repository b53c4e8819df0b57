package resident

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"indus/dsl"
	"indus/engine/contract"
	"indus/engine/text/ansi"
)

const (
	unreadWrites = 4096
	outputKept   = 600
	// farewell is how long a program has to leave by itself once its input is closed.
	farewell = 100 * time.Millisecond
)

// Pipe is a program that is spoken to on its standard input and output. A write
// never waits for it, so one that hangs cannot hold a caller past its deadline.
type Pipe struct {
	*io.PipeReader
	child   contract.Child
	said    tail // its stderr, and what was no message on its stdout
	writes  chan []byte
	closing chan struct{}
	exited  chan struct{}
	exit    contract.Exit // set before exited is closed
	stop    sync.Once
	left    bool // it had ended before it was closed
	running sync.WaitGroup
}

// Open starts a block's program.
func Open(options contract.ServiceOptions, program dsl.Exec) (*Pipe, error) {
	line, err := program.Line(options.Scope)
	if err != nil {
		return nil, err
	}
	line.Timeout = 0 // a server's timeout is for each request
	reader, writer := io.Pipe()
	p := &Pipe{PipeReader: reader, writes: make(chan []byte, unreadWrites), closing: make(chan struct{}), exited: make(chan struct{})}
	p.child, err = options.Processes.Start(contract.Launch{
		Line:    line,
		Sandbox: contract.Sandbox{Level: program.Sandbox, Workspace: options.Workspace, Writable: options.Program.Settings.Writable},
		Stdout:  writer,
		Stderr:  &p.said,
	})
	if err != nil {
		return nil, err
	}
	p.running.Go(p.feed)
	p.running.Go(func() {
		p.exit = p.child.Wait()
		close(p.exited)
		writer.Close()
	})
	return p, nil
}

func (p *Pipe) feed() {
	stdin := p.child.Stdin()
	defer stdin.Close()
	for {
		select {
		case data := <-p.writes:
			_, _ = stdin.Write(data) // the reader learns that the program has gone
		case <-p.closing:
			return
		}
	}
}

func (p *Pipe) Write(data []byte) (int, error) {
	select {
	case p.writes <- bytes.Clone(data):
		return len(data), nil
	default:
		return 0, errors.New("it has stopped reading its input")
	}
}

// Close ends the program and all that it started.
func (p *Pipe) Close() error {
	p.stop.Do(func() {
		select {
		case <-p.exited:
			p.left = true
		default:
		}
		close(p.closing)
		p.PipeReader.Close()
		select {
		case <-p.exited:
		case <-time.After(farewell):
		}
		p.child.Stop()
		p.running.Wait()
	})
	return nil
}

// Explain closes the pipe, and returns a failure in the program's own words where it left any.
func (p *Pipe) Explain(failure error) error {
	p.Close()
	switch {
	case !p.left && failure != nil:
	case p.exit.Code < 0:
		failure = errors.New("it was ended by a signal")
	default:
		failure = fmt.Errorf("it exited with status %d", p.exit.Code)
	}
	return p.Quote(failure)
}

// Stray keeps output that was no message, such as a banner, for Quote.
func (p *Pipe) Stray(output []byte) { _, _ = p.said.Write(output) }

// Quote adds the program's last output to a failure.
func (p *Pipe) Quote(failure error) error {
	if words := p.said.String(); words != "" {
		return fmt.Errorf("%w; its last output was: %s", failure, words)
	}
	return failure
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data[max(0, len(data)-outputKept):]...)
	t.kept = t.kept[max(0, len(t.kept)-outputKept):]
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.Join(strings.Fields(ansi.Clean(string(t.kept))), " ")
}
