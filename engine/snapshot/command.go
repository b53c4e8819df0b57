package snapshot

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"
)

// A checkout of more entries than smallTree is scanned in the background after a
// command, and before one only if the last scan has gone stale.
const (
	smallTree = 300
	staleScan = time.Second
)

func (t *Turn) beforeCommand(ctx context.Context) (done func()) {
	if t.commands++; t.commands == 1 {
		t.refresh(ctx)
		t.busy = t.neighbours.enter()
	}
	return func() {
		t.mu.Lock()
		settle := func() {
			defer t.mu.Unlock()
			if t.tree != nil { // an interrupted command has changes too
				t.rescan(context.WithoutCancel(ctx), true)
			}
			t.missed = t.noScans != ""
		}
		if t.commands--; t.commands == 0 {
			t.neighbours.leave()
		}
		if t.large() {
			go settle()
		} else {
			settle()
		}
	}
}

func (t *Turn) large() bool { return t.tree != nil && len(t.tree.entries) > smallTree }

// refresh takes note of what others have changed since the last scan.
func (t *Turn) refresh(ctx context.Context) {
	if !t.large() || time.Since(t.scanned) > staleScan {
		t.rescan(ctx, false)
	}
}

// rescan compares the checkout with what was last seen of it. With ours, the
// differences are the work of the turn's commands.
func (t *Turn) rescan(ctx context.Context, ours bool) {
	if t.noScans != "" {
		return
	}
	mark := t.neighbours.mark()
	followed := slices.Collect(maps.Keys(t.looked))
	now, err := t.store.scan(ctx, t.tree, followed)
	if err != nil {
		if ctx.Err() == nil {
			t.noScans, t.err = "since "+err.Error(), cmp.Or(t.err, err)
		}
		return
	}

	if t.tree != nil {
		others := t.neighbours.since(t.mark)
		compare := func(name string) {
			switch was, is := t.lastSeen(name), now.entries[name].Version; {
			case was == is || was == unknown:
			case ours:
				t.record(name, was, is)
				t.changes[name].unsure = t.changes[name].unsure || t.busy || others.touches(name)
			case was.hasContent() || is.hasContent():
				t.others[name] = true
			}
		}
		for name := range now.entries {
			compare(name)
		}
		for _, name := range t.gone(now) {
			compare(name)
		}
	}
	t.tree, t.scanned, t.mark = now, time.Now(), mark
	clear(t.looked)
}

// gone lists what has been seen in this turn, and is not in a new scan.
func (t *Turn) gone(now *tree) (names []string) {
	for name := range t.tree.entries {
		if _, remains := now.entries[name]; !remains {
			names = append(names, name)
		}
	}
	for name := range t.looked {
		if _, remains := now.entries[name]; !remains {
			names = append(names, name)
		}
	}
	return names
}
