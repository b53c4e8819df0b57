//go:build unix

package search

import (
	"io"
	"syscall"
)

// descriptor is an open file without os.File's poller and finalizer, which cost
// more than searching a small file does.
type descriptor int

func openQuickly(path string) (io.ReadCloser, error) {
	number, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	return descriptor(number), err
}

func (d descriptor) Read(buffer []byte) (int, error) {
	count, err := syscall.Read(int(d), buffer)
	switch {
	case err == syscall.EINTR:
		return 0, nil
	case err == nil && count == 0:
		return 0, io.EOF
	}
	return max(count, 0), err
}

func (d descriptor) Close() error { return syscall.Close(int(d)) }
