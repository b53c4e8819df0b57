package transcript

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// access is what a file is opened for.
type access int

const (
	toRead   = access(os.O_RDONLY)
	toChange = access(os.O_RDWR)
	toCreate = access(os.O_RDWR | os.O_CREATE | os.O_EXCL)
	toEnsure = access(os.O_RDWR | os.O_CREATE)
)

// How long to wait for another process to close a file, and how often to look.
// bbolt's own wait looks every 50 ms, which is fifty appends.
const (
	patience = 30 * time.Second
	glance   = time.Millisecond
)

// withDatabase opens a bbolt file for the length of one call. bbolt trusts the
// pages that it maps, so a damaged file makes it panic or fault; both are ErrDamaged.
func withDatabase(path string, mode access, use func(*bolt.DB) error) (err error) {
	var file *os.File
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			abandon(file)
			err = fmt.Errorf("%w: its pages are cut short or out of order", ErrDamaged)
		}
	}()
	options := bolt.Options{
		ReadOnly:   mode == toRead,
		Timeout:    time.Nanosecond,
		NoGrowSync: true, // the commit's own sync covers the file's new size
		OpenFile: func(path string, _ int, permission os.FileMode) (_ *os.File, err error) {
			// O_NONBLOCK means nothing to a regular file, but spares Go four calls to set and clear it.
			file, err = os.OpenFile(path, int(mode)|syscall.O_NONBLOCK, permission)
			return file, err
		},
	}
	db, err := bolt.Open(path, 0o600, &options)
	for start := time.Now(); errors.Is(err, bolterrors.ErrTimeout); db, err = bolt.Open(path, 0o600, &options) {
		if time.Since(start) > patience {
			return fmt.Errorf("another process has kept %s locked for %v", path, patience)
		}
		time.Sleep(glance)
		mode &^= access(os.O_EXCL) // the first try made the file, and a reader got to it
	}
	if err != nil {
		return classify(err)
	}
	return errors.Join(use(db), db.Close())
}

// classify tells a file that bbolt cannot make sense of from a failure of the system.
func classify(err error) error {
	var path *fs.PathError
	var errno syscall.Errno
	if errors.As(err, &path) || errors.As(err, &errno) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}
