package conductor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"indus/engine/contract"
	"indus/engine/snapshot"
)

// changes follows what a turn, with its subagents, does to a workspace.
type changes struct {
	owner *turn
	begin func() *snapshot.Turn
	begun atomic.Bool
}

// snapshots keeps one store from turn to turn, as it remembers the workspace's files.
func (c *conversation) snapshots(s *setup) *snapshot.Store {
	c.mu.Lock()
	defer c.mu.Unlock()
	if limits := s.Program.Settings.Undo; c.store == nil || limits != c.storeLimits {
		c.store, c.storeLimits = snapshot.New(snapshot.Options{Workspace: c.workspace, Dirs: s.Dirs, Processes: s.Processes, Limits: limits}), limits
	}
	return c.store
}

// watchChanges joins the caller's watch of the same workspace, or begins one unless nobody could use it.
func (t *turn) watchChanges() {
	if t.caller != nil && t.caller.workspace == t.workspace && t.caller.changes != nil {
		t.changes = t.caller.changes
		return
	}
	setup, options := t.setup.Load(), t.session.options
	undoable := t.parent == nil && (!options.Unsaved || options.Interactive)
	if !undoable && !t.step && len(setup.agent.Verify) == 0 {
		return
	}
	w := &changes{owner: t}
	w.begin = sync.OnceValue(func() *snapshot.Turn {
		w.begun.Store(true)
		return t.snapshots(setup).Begin(context.WithoutCancel(t.life))
	})
	// Only a user's turn gets ready ahead of need: a workflow may have hundreds of steps that change nothing.
	if t.parent == nil {
		w.begin()
	}
	t.changes = w
}

// aboutToChange goes round anything that may change files. Paths is nil for a command.
func (t *turn) aboutToChange(ctx context.Context, paths []string) (done func()) {
	for turn := t; turn != nil; turn = turn.caller {
		turn.tally.Lock()
		turn.mutated = true
		turn.tally.Unlock()
	}
	if t.changes == nil {
		return func() {}
	}
	return t.changes.begin().Before(ctx, paths)
}

func (t *turn) mayHaveChanged() bool {
	t.tally.Lock()
	defer t.tally.Unlock()
	return t.mutated
}

// paths returns what has changed so far, and whether that is known to be all.
func (w *changes) paths(ctx context.Context) ([]string, bool) {
	if w == nil {
		return nil, false
	}
	paths, err := w.begin().Changed(ctx)
	return paths, err == nil
}

// checkpoint logs what the turn changed. A snapshot that fails costs the undo, not the turn.
func (t *turn) checkpoint(ctx context.Context) error {
	w := t.changes
	if w == nil || w.owner != t || !w.begun.Load() {
		return nil
	}
	checkpoint, err := w.begin().End(ctx)
	if err != nil {
		t.warn("This turn cannot be undone: %v", err)
	}
	if checkpoint == nil {
		return nil
	}
	return t.log.Append(contract.Entry{Checkpoint: checkpoint})
}

// undoStacks replays a log into the checkpoints that stand and those that redo can bring back.
// It reads every branch, as all of them changed the same files.
func undoStacks(entries []contract.Entry) (standing, undone []contract.Entry) {
	move := func(from, to *[]contract.Entry, id contract.EntryID) {
		if i := slices.IndexFunc(*from, func(entry contract.Entry) bool { return entry.ID == id }); i >= 0 {
			*to = append(*to, (*from)[i])
			*from = slices.Delete(*from, i, i+1)
		}
	}
	for _, entry := range entries {
		switch {
		case entry.Checkpoint != nil:
			standing, undone = append(standing, entry), nil
		case entry.Reversal != nil && entry.Reversal.Redo:
			move(&undone, &standing, entry.Reversal.Checkpoint)
		case entry.Reversal != nil:
			move(&standing, &undone, entry.Reversal.Checkpoint)
		}
	}
	return standing, undone
}

const lostChanges = "a turn was cut short before its changes could be recorded"

// unrecorded reports whether, since the last checkpoint, a turn was killed: it edited a file
// and made no checkpoint, or a call of its has no result.
func unrecorded(entries []contract.Entry) bool {
	var open int
	for _, entry := range slices.Backward(entries) {
		if entry.Checkpoint != nil {
			break
		}
		if entry.Message == nil {
			continue
		}
		open += len(entry.Message.Calls())
		for _, part := range entry.Message.Parts {
			if part.Result == nil {
				continue
			}
			if open--; part.Result.OK && part.Result.Diff != "" {
				return true
			}
		}
	}
	return open > 0
}

func (s *Session) undo(context.Context, contract.None) (contract.Reversal, error) {
	return s.reverse(false)
}

func (s *Session) redo(context.Context, contract.None) (contract.Reversal, error) {
	return s.reverse(true)
}

func (s *Session) reverse(redo bool) (contract.Reversal, error) {
	return exclusively(s, func(ctx context.Context, c *conversation) (contract.Reversal, error) {
		whole, err := c.log.Read()
		if err != nil {
			return contract.Reversal{}, err
		}
		store := c.snapshots(c.setup.Load())
		stack, undone := undoStacks(whole.Entries())
		lost := !redo && unrecorded(whole.Entries())
		verb, prompt, apply := "undo", "undone", store.Undo
		if redo {
			stack, verb, prompt, apply = undone, "redo", "redone", store.Redo
		}
		if len(stack) == 0 {
			var caveat string
			if lost {
				caveat = "; " + lostChanges
			} else if c.workspace.GitDir == "" && !redo {
				caveat = "; outside a git repository, undo covers only what the file tools changed"
			}
			return contract.Reversal{}, marked{fmt.Errorf("there is nothing to %s%s", verb, caveat), contract.ErrNotFound}
		}
		top := stack[len(stack)-1]
		reversal, err := apply(ctx, *top.Checkpoint)
		if err != nil {
			return reversal, err
		}
		reversal.Checkpoint, reversal.Redo = top.ID, redo
		if lost {
			reversal.Notes = append(reversal.Notes, lostChanges+"; this took back an earlier turn, which redo restores")
		}
		err = c.log.Append(contract.Entry{Reversal: &reversal})
		if len(reversal.Restored) > 0 {
			err = errors.Join(err, c.tell(c.prompt(prompt, strings.Join(reversal.Restored, "\n"))))
		}
		return reversal, err
	})
}

func (s *Session) diff(ctx context.Context, _ contract.None) (contract.TextParams, error) {
	c := s.root.Load()
	whole, err := c.log.Read()
	if err != nil {
		return contract.TextParams{}, err
	}
	standing, _ := undoStacks(whole.Entries())
	var checkpoints []contract.Checkpoint
	for _, entry := range standing {
		checkpoints = append(checkpoints, *entry.Checkpoint)
	}
	text, err := c.snapshots(c.setup.Load()).Diff(ctx, checkpoints)
	return contract.TextParams{Text: text}, err
}
