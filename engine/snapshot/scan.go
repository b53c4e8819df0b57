package snapshot

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"indus/engine/file"
)

// worthSaving is how many files a scan must have read for the next process to miss its work.
const worthSaving = 64

func (s *Store) cachePath() string { return filepath.Join(s.dir, cacheName) }

// scan finds what the checkout holds, and sees that its content is kept. A later
// scan of a turn names the earlier one, and so goes on following a file that has
// come to be ignored.
func (s *Store) scan(ctx context.Context, earlier *tree, also []string) (*tree, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	cached := true
	if earlier == nil {
		s.readIndex(ctx)
		s.bounds = s.findBounds()
		cached = s.loadCache()
	}
	w, err := s.walk(ctx)
	if err != nil {
		return nil, err
	}
	if earlier == nil {
		also = slices.Concat(also, s.index.names)
	} else {
		for name := range earlier.entries {
			w.include(name)
		}
	}
	for _, name := range also {
		w.include(name)
	}

	// An interrupted scan still spares the next one what it has read.
	trusted, err := s.readAll(ctx, w.tree.entries, w.unread)
	s.last, s.warm = w.tree.entries, err == nil
	if !cached || trusted >= worthSaving {
		err = cmp.Or(err, file.WriteUnsynced(s.cachePath(), s.last.encode(), 0o600))
	}
	return &w.tree, err
}

// loadCache reports whether there is one. Without it nothing is taken on trust,
// since its removal is how another process says that it evicted objects.
func (s *Store) loadCache() bool {
	if _, err := os.Stat(s.cachePath()); err != nil {
		s.last = nil
	} else if s.last == nil {
		encoded, _ := os.ReadFile(s.cachePath())
		s.last, _ = decodeManifest(encoded)
	}
	return s.last != nil
}

// readAll fills in the entries of the unread files, and counts those whose
// stamps can be trusted. Half the quota may go on copies; small files come first.
func (s *Store) readAll(ctx context.Context, entries manifest, files []unread) (trusted int, err error) {
	if len(files) == 0 {
		return 0, nil
	}
	var room, next atomic.Int64
	room.Store(s.quota / 2)
	for _, kept := range entries {
		if kept.Place == stored {
			room.Add(-onDisk(kept.Version.Size))
		}
	}
	slices.SortFunc(files, func(a, b unread) int { return cmp.Compare(a.info.Size(), b.info.Size()) })

	results := make([]entry, len(files))
	work := func() error {
		for i := int(next.Add(1) - 1); i < len(files) && ctx.Err() == nil; i = int(next.Add(1) - 1) {
			found, content := s.read(files[i].name, files[i].info)
			switch {
			case content == nil:
			case s.index.blobs[found.Version.ID]:
				found.Place = borrowed
			case room.Add(-onDisk(found.Version.Size)) >= 0:
				found.Place = stored
				if err := s.put(found.Version.ID, content); err != nil {
					return err
				}
			}
			results[i] = found
		}
		return ctx.Err()
	}
	var helpers errgroup.Group
	for range min(runtime.GOMAXPROCS(0)-1, 7, len(files)/16) {
		helpers.Go(work)
	}
	err = cmp.Or(work(), helpers.Wait())

	for i, found := range results {
		if entries[files[i].name] = found; found.Stamp != (stamp{}) {
			trusted++
		}
	}
	return trusted, err
}
