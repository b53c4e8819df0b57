package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"indus/engine/file"
)

// warmUpDelay lets a turn's first request leave before the first scan starts.
const warmUpDelay = 50 * time.Millisecond

// Turn follows what one turn changes. It is safe for concurrent use.
type Turn struct {
	store      *Store
	stopWarmUp func()

	mu         sync.Mutex
	neighbours *neighbours // nil until the first call
	noScans    string      // why commands are not covered
	missed     bool        // one ran all the same
	err        error       // the first failure to keep something

	tree     *tree
	scanned  time.Time
	mark     int64              // in the journal, as that scan began
	looked   map[string]version // what file tools have seen since
	commands int                // running now
	busy     bool               // they began while another session's was running

	changes map[string]*change
	others  map[string]bool // what changed between the turn's calls
}

// change is what the turn did to one path.
type change struct {
	before, after version
	unsure        bool // somebody else's change is mixed in
}

// Begin starts to follow a turn. It returns at once. A first scan, which spares
// later ones most of their work, runs in the background until End.
func (s *Store) Begin(ctx context.Context) *Turn {
	ctx, cancel := context.WithCancel(ctx)
	turn := &Turn{store: s, looked: map[string]version{}, changes: map[string]*change{}, others: map[string]bool{}}
	var warming sync.WaitGroup
	warming.Go(func() {
		select {
		case <-ctx.Done():
		case <-time.After(warmUpDelay):
			s.warmUp(ctx)
		}
	})
	turn.stopWarmUp = func() {
		cancel()
		warming.Wait()
	}
	return turn
}

func (s *Store) warmUp(ctx context.Context) {
	s.mu.Lock()
	cold := !s.warm
	s.mu.Unlock()
	if cold && s.whyNoScans() == "" {
		_, _ = s.scan(ctx, nil, nil) // the scan before a command reports what is wrong
		s.enforceQuota()
	}
}

// Before is called ahead of each call that may change files, and done when that
// call is over. paths are a file tool's; a command has none.
func (t *Turn) Before(ctx context.Context, paths []string) (done func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.neighbours == nil {
		t.neighbours, t.noScans = t.store.neighbours(), t.store.whyNoScans()
	}
	if len(paths) > 0 {
		return sync.OnceFunc(t.beforeFiles(paths))
	}
	return sync.OnceFunc(t.beforeCommand(ctx))
}

func (t *Turn) beforeFiles(paths []string) (done func()) {
	before := map[string]version{}
	for _, name := range t.store.namesFor(paths) {
		before[name] = t.keep(name)
		if _, looked := t.looked[name]; t.commands > 0 && t.tree != nil && (looked || filepath.IsLocal(name)) {
			if was := t.lastSeen(name); was != unknown {
				t.record(name, was, before[name])
			}
		}
		t.looked[name] = before[name]
	}
	names := slices.Collect(maps.Keys(before))
	t.neighbours.announce(names...)

	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		for name, was := range before {
			t.looked[name] = t.keep(name)
			t.record(name, was, t.looked[name])
		}
		t.neighbours.announce(names...)
	}
}

// namesFor lists what writing to these paths may change: the files that they
// lead to, and the folders that those still lack.
func (s *Store) namesFor(paths []string) (names []string) {
	for _, path := range paths {
		for path = file.Real(path); ; path = filepath.Dir(path) {
			names = append(names, s.name(path))
			if _, err := os.Lstat(filepath.Dir(path)); err == nil || path == filepath.Dir(path) {
				break
			}
		}
	}
	return names
}

func (t *Turn) keep(name string) version {
	found, err := t.store.keep(name)
	t.err = cmp.Or(t.err, err)
	return found
}

func (t *Turn) lastSeen(name string) version {
	if seen, looked := t.looked[name]; looked {
		return seen
	}
	return t.tree.version(name)
}

// record notes a change of the turn's. Two calls at once may both report the same one.
func (t *Turn) record(name string, was, is version) {
	earlier := t.changes[name]
	switch {
	case was == is:
	case earlier == nil:
		t.changes[name] = &change{before: was, after: is}
	case earlier.after != is:
		earlier.unsure = earlier.unsure || earlier.after != was
		earlier.after = is
	}
}

// Changed returns the absolute paths of the files that the turn has changed so
// far. With an error, a command may have changed others.
func (t *Turn) Changed(context.Context) ([]string, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var paths []string
	for name, change := range t.changes {
		if change.ofFile() {
			paths = append(paths, t.store.path(name))
		}
	}
	slices.Sort(paths)
	if t.missed {
		return paths, fmt.Errorf("what commands change is not known, %s", t.noScans)
	}
	return paths, nil
}

// ofFile reports whether a file, not just a folder, is different for the change.
func (c *change) ofFile() bool {
	return c.before != c.after && (c.before.hasContent() || c.after.hasContent())
}
