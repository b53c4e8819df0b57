package link

import (
	"context"
	"errors"
	"sync"

	"indus/engine/contract"
)

// Relay passes a subscription's events to a client, and lets whoever answers an
// operation make sure that its events have gone first.
type Relay struct {
	done chan struct{}

	mu        sync.Mutex
	interrupt context.CancelFunc
	flushes   []chan struct{}
}

// NewRelay returns a relay. Flush waits until Run has been called.
func NewRelay() *Relay {
	return &Relay{done: make(chan struct{}), interrupt: func() {}}
}

// Run delivers events until ctx or the subscription ends, or a delivery fails, and returns the reason.
func (r *Relay) Run(ctx context.Context, events contract.Subscription, deliver func([]contract.Event) error) error {
	defer close(r.done)
	defer events.Close()
	for ctx.Err() == nil {
		round, flushes := r.nextRound(ctx)
		for ctx.Err() == nil {
			batch, err := events.Next(round)
			if err != nil && errors.Is(err, round.Err()) {
				break
			}
			if err == nil {
				err = deliver(batch)
			}
			if err != nil {
				return err
			}
		}
		for _, flushed := range flushes {
			close(flushed)
		}
	}
	return context.Cause(ctx)
}

// nextRound returns the context of the next reads, which a flush ends. With one
// waiting it is done already, so the round takes what is queued and no more.
func (r *Relay) nextRound(ctx context.Context) (context.Context, []chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.interrupt()
	ctx, r.interrupt = context.WithCancel(ctx)
	flushes := r.flushes
	r.flushes = nil
	if len(flushes) > 0 {
		r.interrupt()
	}
	return ctx, flushes
}

// Flush returns once every event so far has been delivered, or Run has returned.
func (r *Relay) Flush() {
	flushed := make(chan struct{})
	r.mu.Lock()
	r.flushes = append(r.flushes, flushed)
	r.interrupt()
	r.mu.Unlock()
	select {
	case <-flushed:
	case <-r.done:
	}
}
