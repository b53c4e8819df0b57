package file

import (
	"hash/maphash"
	"io"
	"sync"
)

// maxHashed is the size above which a file is known by its size and time alone,
// so that reading one page of a huge log does not read all of it.
const maxHashed = 32 << 20

// Ledger remembers the content of the files that a session has seen. It is safe
// for concurrent use.
type Ledger struct {
	seed maphash.Seed

	mu   sync.Mutex
	seen map[string]fingerprint
}

// fingerprint stands for a file's content. It is zero for a file that cannot be read.
type fingerprint struct {
	readable bool
	size     int64
	sum      uint64
}

// NewLedger returns a ledger that has seen nothing.
func NewLedger() *Ledger {
	return &Ledger{seed: maphash.MakeSeed(), seen: map[string]fingerprint{}}
}

// Saw records the file's present content as known.
func (l *Ledger) Saw(path string) {
	path = Real(path)
	now := l.fingerprint(path)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.seen[path] = now
}

// Fresh reports whether the file was seen, and whether it is still as it was then.
func (l *Ledger) Fresh(path string) (seen, fresh bool) {
	path = Real(path)
	l.mu.Lock()
	then, seen := l.seen[path]
	l.mu.Unlock()
	return seen, seen && then == l.fingerprint(path)
}

func (l *Ledger) fingerprint(path string) fingerprint {
	opened, info, err := Open(path)
	if err != nil {
		return fingerprint{}
	}
	defer opened.Close()
	if info.Size() > maxHashed {
		return fingerprint{true, info.Size(), uint64(info.ModTime().UnixNano())}
	}
	var hash maphash.Hash
	hash.SetSeed(l.seed)
	size, err := io.CopyN(&hash, opened, info.Size())
	return fingerprint{err == nil, size, hash.Sum64()}
}
