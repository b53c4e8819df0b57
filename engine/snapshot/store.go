// Package snapshot records what each turn changes on disk, so that it can be
// undone, redone and shown.
//
// A file's content is known by the id that git would give its exact bytes. What
// the repository already holds is borrowed from it, and the rest is copied into
// a store outside. The repository is only ever read, and no filter or line-ending
// setting has a say.
//
// A turn owns only what changed while one of its calls was running: a file
// tool's paths, or for a command whatever differs between a scan before it and
// a scan after.
package snapshot

import (
	"path/filepath"
	"sync"
	"sync/atomic"

	"indus/dsl"
	"indus/engine/contract"
	"indus/engine/file"
	"indus/engine/git"
)

// What a checkout's folder of snapshots holds.
const (
	objectsName = "objects"
	cacheName   = "last-scan"
	journalName = "journal"
	lockName    = "running"
)

// Options say what a Store covers.
type Options struct {
	Workspace contract.Workspace
	Dirs      contract.Dirs
	Processes contract.Processes
	Limits    dsl.Undo
}

// Store holds the snapshots of one checkout. It is safe for concurrent use, and
// other processes may use the same folder.
type Store struct {
	options Options
	root    string // of the checkout
	dir     string // of its snapshots
	quota   int64  // for all checkouts together
	maxFile int64
	written atomic.Int64 // bytes not yet counted against the quota

	mu     sync.Mutex // one scan at a time
	warm   bool       // a scan has run to its end
	index  index
	bounds bounds
	last   manifest // of the last scan; it spares the next from reading unchanged files
}

// New returns a store. It does no I/O.
func New(options Options) *Store {
	return &Store{
		options: options,
		root:    options.Workspace.Root,
		dir:     filepath.Join(options.Dirs.Data, "snapshots", git.FolderName(options.Workspace.Root)),
		quota:   int64(options.Limits.QuotaMB) << 20,
		maxFile: int64(options.Limits.MaxFileMB) << 20,
	}
}

// of returns the store that a checkpoint was made in.
func (s *Store) of(checkpoint contract.Checkpoint) *Store {
	if checkpoint.Root == s.root {
		return s
	}
	options := s.options
	options.Workspace = contract.Workspace{Root: checkpoint.Root}
	return New(options)
}

// whyNoScans says why commands are not covered here, or nothing if they are.
func (s *Store) whyNoScans() string {
	switch {
	case s.options.Workspace.GitDir == "":
		return "outside a git repository"
	case s.options.Dirs.Home != "" && s.root == file.Real(s.options.Dirs.Home):
		return "in the home folder"
	}
	return ""
}

// A name is a path from the root, or an absolute one if it lies outside.
func (s *Store) name(path string) string { return file.Relative(path, s.root) }
func (s *Store) path(name string) string { return file.Absolute(name, s.root, "") }
