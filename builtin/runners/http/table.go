package http

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"indus/engine/contract"
)

const mostSessions = 1000

// handle is an open session. Its id changes with new, resume and fork.
type handle struct{ contract.Session }

// table finds an open session by its id, or by one that it had before and that no other has taken.
type table struct {
	mu     sync.Mutex
	open   []*handle // oldest first
	byID   map[string]*handle
	closed bool
}

func newTable() *table { return &table{byID: map[string]*handle{}} }

func (t *table) add(ctx context.Context, session contract.Session) (contract.Snapshot, error) {
	state, err := contract.State.Call(ctx, session, contract.None{})
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case err != nil:
	case t.closed:
		err = errors.New("the server is shutting down")
	case len(t.open) >= mostSessions:
		err = fmt.Errorf("%d sessions are open; DELETE one first", mostSessions)
	default:
		h := &handle{session}
		t.open, t.byID[state.Session] = append(t.open, h), h
	}
	return state, err
}

// file notes the id that a session has now.
func (t *table) file(ctx context.Context, h *handle) (contract.Snapshot, error) {
	state, err := contract.State.Call(ctx, h, contract.None{})
	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil && slices.Contains(t.open, h) {
		t.byID[state.Session] = h
	}
	return state, err
}

func (t *table) find(id string) *handle {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.byID[id]
}

func (t *table) all() []*handle {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.open)
}

func (t *table) remove(h *handle) error {
	t.mu.Lock()
	at := slices.Index(t.open, h)
	if at < 0 {
		t.mu.Unlock()
		return nil
	}
	t.open = slices.Delete(t.open, at, at+1)
	maps.DeleteFunc(t.byID, func(_ string, filed *handle) bool { return filed == h })
	t.mu.Unlock()
	return h.Close()
}

func (t *table) close() error {
	t.mu.Lock()
	t.closed = true
	t.mu.Unlock()
	open := t.all()
	failures := make([]error, len(open))
	var closing sync.WaitGroup
	for i, h := range open {
		closing.Go(func() { failures[i] = t.remove(h) })
	}
	closing.Wait()
	return errors.Join(failures...)
}
