// Package resident keeps the long-lived servers that sessions share: it starts
// one in the background, starts it again after a crash, and says why it failed.
package resident

import (
	"context"
	"errors"
	"sync"
	"time"
)

// The states of a server.
const (
	Idle     = "idle"
	Starting = "starting"
	Ready    = "ready"
	Failed   = "failed"
)

// coolDown is how long a server that could not start is left alone.
const coolDown = time.Minute

var errClosed = errors.New("indus is shutting down")

// Conn is a connection to a running server.
type Conn interface {
	comparable
	// Wait returns when the connection has ended, with the reason.
	Wait() error
	// Close ends the connection and whatever it started.
	Close() error
}

// Keeper holds at most one connection to a server. It runs no timer: a server
// that has ended is started again when it is next wanted.
type Keeper[C Conn] struct {
	connect func(context.Context) (C, error)
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu   sync.Mutex
	last *life[C]
}

// life is one run of a server. The keeper's lock guards it.
type life[C Conn] struct {
	settled chan struct{} // closed once it is ready, or could not start
	conn    C
	state   string
	err     error
	retry   time.Time
}

// Keep returns an idle keeper. The context given to connect ends when the keeper is closed.
func Keep[C Conn](connect func(context.Context) (C, error)) *Keeper[C] {
	ctx, cancel := context.WithCancel(context.Background())
	return &Keeper[C]{connect: connect, ctx: ctx, cancel: cancel}
}

// Start starts the server unless it is running or cooling down. The channel is closed once that start has settled.
func (k *Keeper[C]) Start() <-chan struct{} { return k.current().settled }

func (k *Keeper[C]) current() *life[C] {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.last != nil && (k.last.state != Failed || time.Now().Before(k.last.retry)) {
		return k.last
	}
	l := &life[C]{settled: make(chan struct{}), state: Starting}
	if k.ctx.Err() != nil {
		l.err = errClosed
		close(l.settled)
		return l
	}
	k.last = l
	k.running.Go(func() { k.live(l) })
	return l
}

func (k *Keeper[C]) live(l *life[C]) {
	conn, err := k.connect(k.ctx)
	k.mu.Lock()
	l.conn, l.state = conn, Ready
	if err != nil {
		l.state, l.err, l.retry = Failed, err, time.Now().Add(coolDown)
	}
	k.mu.Unlock()
	close(l.settled)
	if err != nil {
		return
	}
	defer conn.Close()
	defer context.AfterFunc(k.ctx, func() { conn.Close() })()
	k.Drop(conn, conn.Wait())
}

// Get returns the connection, starting the server if need be.
func (k *Keeper[C]) Get(ctx context.Context) (conn C, err error) {
	l := k.current()
	select {
	case <-l.settled:
	case <-ctx.Done():
		return conn, context.Cause(ctx)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return l.conn, l.err
}

// Drop closes a connection that has broken, so that the next Get makes another.
func (k *Keeper[C]) Drop(conn C, reason error) {
	if reason == nil {
		reason = errors.New("it hung up")
	}
	k.mu.Lock()
	if k.last != nil && k.last.conn == conn && k.last.state == Ready {
		k.last.state, k.last.err = Failed, reason
	}
	k.mu.Unlock()
	conn.Close()
}

// Retry lifts the cool-down of a server that could not start.
func (k *Keeper[C]) Retry() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.last != nil {
		k.last.retry = time.Time{}
	}
}

// Reset ends a server that is ready, and lifts the cool-down of one that failed, so that the next Get starts it afresh.
func (k *Keeper[C]) Reset() {
	k.mu.Lock()
	last := k.last
	if last == nil || last.state == Starting {
		k.mu.Unlock()
		return
	}
	ready := last.state == Ready
	k.last = nil
	k.mu.Unlock()
	if ready {
		last.conn.Close()
	}
}

// Status returns the server's state, and the reason when it has failed.
func (k *Keeper[C]) Status() (state, detail string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	switch {
	case k.last == nil:
		return Idle, ""
	case k.last.err != nil:
		return Failed, k.last.err.Error()
	}
	return k.last.state, ""
}

// Close ends the server, and waits for that.
func (k *Keeper[C]) Close() {
	k.mu.Lock()
	k.cancel()
	k.mu.Unlock()
	k.running.Wait()
}
