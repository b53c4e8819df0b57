package transcript

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"indus/engine/contract"
)

// ErrReadOnly is the answer to a change of a Log that is closed, or came from Read.
var ErrReadOnly = errors.New("the session is not open for writing")

// Log is one session: a tree of entries, one of which is current. It is safe for concurrent use.
type Log struct {
	// writing is held across a whole change, and mutex only while memory
	// changes, so that a reader never waits for the disk.
	writing sync.Mutex
	store   *Store // nil if the session is unsaved or read-only
	owner   *owner
	checked bool // the file has been found fit to extend
	closed  bool

	mutex   sync.RWMutex
	saved   bool
	header  header
	entries []contract.Entry // entry n is at n-1
	path    []contract.Entry
}

// Append adds entries below the current one, each the parent of the next, and
// fills in their ID, Parent and, if it is zero, Time. When it returns they are
// all on disk, and share the Log's own copy, which must not be changed. After an
// error the Log is as it was.
func (l *Log) Append(entries ...contract.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	l.writing.Lock()
	defer l.writing.Unlock()

	next := l.header
	next.Info.Updated = time.Now().UTC()
	records := make([]record, len(entries))
	stored := make([]contract.Entry, len(entries))
	for i := range entries {
		entry := &entries[i]
		entry.ID, entry.Parent = contract.EntryID(next.Info.Entries+1), next.Head
		if entry.Time.IsZero() {
			entry.Time = next.Info.Updated
		}
		var err error
		if records[i], err = encodeEntry(*entry); err != nil {
			return err
		}
		// Memory holds what a resume would read, so both make the same request.
		if err := records[i].decodeEntry(&stored[i]); err != nil {
			return err
		}
		next.count(stored[i])
	}
	if err := l.write(next, records); err != nil {
		return err
	}
	copy(entries, stored)

	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.header, l.saved = next, l.store != nil
	l.entries = append(l.entries, stored...)
	l.path = append(l.path, stored...)
	return nil
}

// Branch makes an earlier entry the current one; zero is the start of the session.
// What followed it stays in the tree.
func (l *Log) Branch(entry contract.EntryID) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	if entry > contract.EntryID(len(l.entries)) {
		return noSuchEntry(entry)
	}
	next := l.header
	next.Head = entry
	return l.amend(next, pathTo(l.entries, entry))
}

// Rename sets the title, as one line of plain text.
func (l *Log) Rename(title string) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	next := l.header
	next.Info.Title = oneLine(title, titleLength)
	return l.amend(next, l.path)
}

// amend changes the session without adding to it.
func (l *Log) amend(next header, path []contract.Entry) error {
	if l.saved {
		if err := l.write(next, nil); err != nil {
			return err
		}
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.header, l.path = next, path
	return nil
}

// write makes a header and new records durable, if the session is one that is saved.
func (l *Log) write(next header, records []record) error {
	if l.store == nil {
		if l.closed {
			return ErrReadOnly
		}
		return nil
	}
	var err error
	if l.saved && !l.checked {
		err = checkSession(l.store.file(next.Info.ID), len(l.entries))
	}
	if l.saved && err == nil {
		err = extendSession(l.store.file(next.Info.ID), next, records)
	}
	if !l.saved || errors.Is(err, ErrDamaged) || errors.Is(err, fs.ErrNotExist) {
		err = l.writeWhole(next, records)
	}
	if l.checked = err == nil; err != nil {
		return fmt.Errorf("cannot save the session in %s: %w", l.store.dir, err)
	}
	return nil
}

// writeWhole makes the session's file from memory: at the first Append, and
// again if the file is lost or damaged under its owner.
func (l *Log) writeWhole(next header, added []record) (err error) {
	id := next.Info.ID
	if err := os.MkdirAll(l.store.dir, 0o700); err != nil {
		return err
	}
	if l.owner == nil || !l.owner.holds() {
		l.owner.release()
		if l.owner, err = l.store.own(id); err != nil {
			return err
		}
	}
	if l.saved {
		if _, err := l.store.setAside(id); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	records := make([]record, len(l.entries))
	for i, entry := range l.entries {
		if records[i], err = encodeEntry(entry); err != nil {
			return err
		}
	}
	return createSession(l.store.file(id), next, append(records, added...))
}

// Close gives up ownership. The Log can still be read.
func (l *Log) Close() error {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.owner.release()
	l.store, l.owner, l.closed = nil, nil, true
	return nil
}

// Info describes the session. Its Title is empty until Rename.
func (l *Log) Info() contract.SessionInfo {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	return l.header.Info
}

// Saved reports whether the session is on disk.
func (l *Log) Saved() bool {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	return l.saved
}

// Path returns the entries from the root to the current one. The caller must not change them.
func (l *Log) Path() []contract.Entry {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	return slices.Clip(l.path)
}

// Entries returns every entry, in the order of writing. The caller must not change them.
func (l *Log) Entries() []contract.Entry {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	return slices.Clip(l.entries)
}
