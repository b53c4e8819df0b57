// Package feed hands a session's events to its clients. Publishing never
// waits for a client, and the recent past is kept for those that come late.
package feed

import (
	"context"
	"io"
	"sync"

	"indus/engine/contract"
)

// The bytes of events that are kept for latecomers, and that one client may leave unread.
const (
	historyLimit = 1 << 20
	backlogLimit = 32 << 20
)

// Feed is a stream of events, each with its Seq already set. The zero value is ready to use.
type Feed struct {
	mu      sync.Mutex
	history queue
	readers map[*reader]bool
	end     error
}

type queue struct {
	events []*contract.Event
	bytes  int
}

func (q *queue) push(event *contract.Event) {
	q.events = append(q.events, event)
	q.bytes += size(event)
}

func (q *queue) dropOldest() {
	q.bytes -= size(q.events[0])
	q.events[0] = nil
	q.events = q.events[1:]
}

// size estimates the memory that an event holds.
func size(e *contract.Event) int {
	const fixed = 640
	return fixed + len(e.Input) + len(e.Delta) + len(e.Text) + len(e.Args) + len(e.Output) + len(e.Diff)
}

// Publish queues an event for every subscription.
func (f *Feed) Publish(event contract.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.end != nil {
		return
	}
	f.history.push(&event)
	for f.history.bytes > historyLimit && len(f.history.events) > 1 {
		f.history.dropOldest()
	}
	for r := range f.readers {
		if r.backlog.bytes > backlogLimit {
			r.backlog = queue{}
			r.finish(contract.ErrBehind)
			continue
		}
		r.offer(&event)
	}
}

// Subscribe follows the events whose Seq is above after, as far back as they are kept.
func (f *Feed) Subscribe(after uint64) contract.Subscription {
	f.mu.Lock()
	defer f.mu.Unlock()
	r := &reader{feed: f, wake: make(chan struct{}, 1), end: f.end}
	for _, event := range f.history.events {
		if event.Seq > after {
			r.offer(event)
		}
	}
	if f.end == nil {
		if f.readers == nil {
			f.readers = map[*reader]bool{}
		}
		f.readers[r] = true
	}
	return r
}

// Close ends every subscription, once it has been read to its end.
func (f *Feed) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.end = io.EOF
	for r := range f.readers {
		r.finish(io.EOF)
	}
}

// reader is one subscription. The feed's lock guards it.
type reader struct {
	feed    *Feed
	wake    chan struct{}
	backlog queue
	end     error
}

func (r *reader) offer(event *contract.Event) {
	r.backlog.push(event)
	r.signal()
}

func (r *reader) finish(end error) {
	delete(r.feed.readers, r)
	if r.end == nil {
		r.end = end
	}
	r.signal()
}

func (r *reader) signal() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Next returns what is queued even when ctx is done, so that a client can drain without waiting.
func (r *reader) Next(ctx context.Context) ([]contract.Event, error) {
	for {
		if events, err := r.take(); len(events) > 0 || err != nil {
			return events, err
		}
		select {
		case <-r.wake:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (r *reader) take() ([]contract.Event, error) {
	r.feed.mu.Lock()
	queued, end := r.backlog.events, r.end
	r.backlog = queue{}
	r.feed.mu.Unlock()
	if len(queued) == 0 {
		return nil, end
	}
	events := make([]contract.Event, len(queued))
	for i, event := range queued {
		events[i] = *event
	}
	return events, nil
}

func (r *reader) Close() {
	r.feed.mu.Lock()
	defer r.feed.mu.Unlock()
	r.finish(io.EOF)
}
