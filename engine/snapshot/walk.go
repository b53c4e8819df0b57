package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sync/errgroup"

	"indus/engine/file"
	"indus/engine/ignore"
)

// maxFiles is the size of checkout at which scanning costs more than undo is worth.
const maxFiles = 250_000

var errTooMany = fmt.Errorf("the checkout has over %d files", maxFiles)

// tree is the checkout as one scan found it.
type tree struct {
	entries manifest
	skipped map[string]bool // what was ignored or could not be listed, without what lies inside
}

// version returns what the scan found at a name.
func (t *tree) version(name string) version {
	if found, seen := t.entries[name]; seen {
		return found.Version
	}
	for ; name != "." && name != path.Dir(name); name = path.Dir(name) {
		if t.skipped[name] {
			return unknown
		}
	}
	return absent
}

// unread is a file whose content is not known from an earlier scan.
type unread struct {
	name string
	info fs.FileInfo
}

// walker lists a checkout, several folders at once.
type walker struct {
	store *Store
	group errgroup.Group

	mu     sync.Mutex
	tree   tree
	unread []unread
}

func (s *Store) walk(ctx context.Context) (*walker, error) {
	w := &walker{
		store: s,
		tree:  tree{entries: make(manifest, len(s.last)), skipped: map[string]bool{}},
	}
	w.group.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	err := w.list(ctx, s.root, "", s.bounds.excludes)
	return w, cmp.Or(w.group.Wait(), err)
}

// bounds are what a walk leaves out besides what ignore files name. They hold for a turn.
type bounds struct {
	data     string // indus's own folder, which may lie inside the checkout
	excludes *ignore.Rules
}

func (s *Store) findBounds() bounds {
	found := bounds{file.Real(s.options.Dirs.Data), ignore.Excludes(s.options.Workspace)}
	if found.data == s.root {
		found.data = file.Real(filepath.Dir(s.dir))
	}
	return found
}

// list takes in one folder, whose entries' names start with prefix, and those below it.
func (w *walker) list(ctx context.Context, dir, prefix string, rules *ignore.Rules) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	entries, err := readDir(dir)
	var skipped []string
	if err != nil {
		skipped = append(skipped, path.Clean(prefix))
	}
	if prefix == "" {
		rules = rules.Adding(dir, entries)
	} else {
		rules = rules.Within(dir, entries)
	}
	found := make([]unread, 0, len(entries))
	for _, entry := range entries {
		path, name := ignore.Join(dir, entry.Name()), prefix+entry.Name()
		if path == w.store.bounds.data || rules.Ignores(path, entry.IsDir()) {
			skipped = append(skipped, name)
			continue
		}
		info, _ := entry.Info() // it was read with the folder
		found = append(found, unread{name, info})
		if !entry.IsDir() {
			continue
		}
		if inner := func() error { return w.list(ctx, path, name+"/", rules) }; !w.group.TryGo(inner) {
			if err := inner(); err != nil {
				return err
			}
		}
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	for _, name := range skipped {
		w.tree.skipped[name] = true
	}
	for _, one := range found {
		w.add(one)
	}
	if len(w.tree.entries) > maxFiles {
		return errTooMany
	}
	return nil
}

// readDir describes a folder's entries through the open folder, which spares
// the system a walk down the whole path for each.
func readDir(dir string) ([]fs.DirEntry, error) {
	opened, err := os.OpenFile(ignore.Join(dir, ""), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	infos, err := opened.Readdir(-1)
	entries := make([]fs.DirEntry, len(infos))
	for i, info := range infos {
		entries[i] = fs.FileInfoToDirEntry(info)
	}
	return entries, err
}

// add enters a file as the last scan found it, if it has not changed since.
func (w *walker) add(one unread) {
	last := w.store.last[one.name]
	switch kind := one.info.Mode().Type(); {
	case kind == fs.ModeDir:
		w.tree.entries[one.name] = entry{Version: folder}
	case kind != 0 && kind != fs.ModeSymlink:
		w.tree.skipped[one.name] = true
	case last.Stamp == stampOf(one.info) && last.Version.Mode == one.info.Mode() &&
		(last.Place != borrowed || w.store.index.blobs[last.Version.ID]):
		w.tree.entries[one.name] = last
	default:
		w.tree.entries[one.name] = entry{}
		w.unread = append(w.unread, one)
	}
}

// include adds a path that the walk did not come to, if it exists.
func (w *walker) include(name string) {
	if _, seen := w.tree.entries[name]; seen {
		return
	}
	if info, exists := w.store.stat(name); exists {
		w.add(unread{name, info})
	}
}
