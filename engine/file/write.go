// Package file reads and writes files with the care that other people's files
// deserve: a write is whole or absent, a read cannot hang, and a Ledger knows
// whether a file has changed since it was last seen.
package file

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Write gives the file at path this content, whole or not at all, and makes its
// folders. A new file gets mode, less the umask. An existing file keeps its
// mode, its owner and the links to it.
func Write(path string, data []byte, mode fs.FileMode) error {
	return write(path, data, mode, true)
}

// WriteUnsynced is Write without the wait for the disk, for a file whose reader
// can tell that a power cut has damaged it.
func WriteUnsynced(path string, data []byte, mode fs.FileMode) error {
	return write(path, data, mode, false)
}

// Update rewrites a file under a lock that other processes respect. change is
// given nil when there is no file; if it fails, nothing is written.
func Update(path string, mode fs.FileMode, change func(old []byte) ([]byte, error)) error {
	path = Real(path)
	if err := makeFolders(path, mode); err != nil {
		return err
	}
	unlock, err := Lock(path)
	if err != nil {
		return err
	}
	defer unlock()

	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	data, err := change(old)
	if err != nil {
		return err
	}
	return Write(path, data, mode)
}

// Lock waits for the lock that Update takes on a file. Its folder must exist.
func Lock(path string) (unlock func(), err error) {
	lock := lockFor(path)
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return func() { lock.Close() }, nil
}

func write(path string, data []byte, mode fs.FileMode, sync bool) error {
	path = Real(path)
	old, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := makeFolders(path, mode); err != nil {
			return err
		}
		return replace(path, data, mode, nil, sync)
	}
	if err != nil {
		return err
	}
	if !old.Mode().IsRegular() {
		return notRegular(path, old)
	}

	// A rename would get past a file's own lack of write permission.
	target, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		err = target.Close()
	}
	if errors.Is(err, fs.ErrPermission) {
		return err
	}
	if hardLinked(old) {
		return overwrite(path, data)
	}
	err = replace(path, data, old.Mode().Perm(), old, sync)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EBUSY) {
		// The file is somebody else's, its folder is closed, or it is a mount point.
		return overwrite(path, data)
	}
	return err
}

// makeFolders makes the folders above path, as private as the file is.
func makeFolders(path string, mode fs.FileMode) error {
	if mode&0o077 == 0 {
		return os.MkdirAll(filepath.Dir(path), 0o700)
	}
	return os.MkdirAll(filepath.Dir(path), 0o777)
}

// replace fills a file beside path and renames it into place.
func replace(path string, data []byte, mode fs.FileMode, old fs.FileInfo, sync bool) error {
	name := filepath.Join(filepath.Dir(path), ".tmp-"+rand.Text()[:12])
	draft, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return failedWrite(path, err)
	}
	_, err = draft.Write(data)
	if err == nil && old != nil {
		err = inherit(draft, old)
	}
	if err == nil && sync {
		err = draft.Sync()
	}
	if closed := draft.Close(); err == nil {
		err = closed
	}
	if err == nil {
		err = os.Rename(name, path)
	}
	if err != nil {
		os.Remove(name)
		return failedWrite(path, err)
	}
	return nil
}

// overwrite writes in place, for a file that a rename cannot stand in for.
func overwrite(path string, data []byte) error {
	target, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = target.Write(data)
	if err == nil {
		err = target.Truncate(int64(len(data)))
	}
	return errors.Join(err, target.Close())
}

// failedWrite names the file that was meant, in place of its draft.
func failedWrite(path string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}
