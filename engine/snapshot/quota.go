package snapshot

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const maxJournal = 1 << 20

// enforceQuota evicts the oldest objects of all checkouts when they take too
// much. To measure that is slow, so it waits until a tally, of one byte for each
// block that any process has written, comes to a sixteenth of the quota.
func (s *Store) enforceQuota() {
	written := s.written.Swap(0)
	if written == 0 {
		return
	}
	all := filepath.Dir(s.dir)
	tally := filepath.Join(all, "tally")
	if appendTo(tally, make([]byte, written/block))*block < s.quota/16 {
		return
	}
	os.Remove(tally)
	if info, err := os.Stat(s.journalPath()); err == nil && info.Size() > maxJournal {
		os.Remove(s.journalPath())
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	inUse := map[string]bool{}
	for _, kept := range s.last {
		if kept.Place == stored {
			inUse[s.objectPath(kept.Version.ID)] = true
		}
	}
	objects, total := listObjects(all)
	for _, object := range objects {
		if total <= s.quota*7/8 {
			break
		}
		if inUse[object.path] {
			continue
		}
		if object.store != s.dir || s.last == nil {
			os.Remove(filepath.Join(object.store, cacheName))
		}
		os.Remove(object.path)
		total -= onDisk(object.info.Size())
	}
}

type object struct {
	store, path string
	info        fs.FileInfo
}

// listObjects returns the objects of every store in a folder, oldest first.
func listObjects(all string) (objects []object, total int64) {
	stores, _ := os.ReadDir(all)
	for _, store := range stores {
		dir := filepath.Join(all, store.Name())
		entries, _ := os.ReadDir(filepath.Join(dir, objectsName))
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil {
				objects = append(objects, object{dir, filepath.Join(dir, objectsName, entry.Name()), info})
				total += onDisk(info.Size())
			}
		}
	}
	slices.SortFunc(objects, func(a, b object) int { return a.info.ModTime().Compare(b.info.ModTime()) })
	return objects, total
}
