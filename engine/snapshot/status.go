package snapshot

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"syscall"
	"time"
)

// status is what the system says of a file. Times are in Unix nanoseconds, and zero if it has none.
type status struct {
	name                              string // within its folder
	mode                              fs.FileMode
	size                              int64
	accessed, modified, changed, born int64
	inode                             uint64
	linked                            bool // it is no folder, and has other names
}

// settled is how old a file must be for its stamp to be trusted. A younger one
// might change again within one tick of the file system's clock.
const (
	settled       = 2 * time.Second        // FAT's tick
	finelySettled = 250 * time.Millisecond // where dates have fractions of a second, and the longest tick is 16 ms
)

func (s status) stamp() uint64 {
	return mix(uint64(s.size), uint64(s.modified), uint64(s.changed), s.inode, uint64(s.mode))
}

// trustedStamp is zero for a file that is too young.
func (s status) trustedStamp() uint64 {
	least := settled
	if hasFraction(s.modified) && (s.changed == 0 || hasFraction(s.changed)) {
		least = finelySettled
	}
	if time.Since(time.Unix(0, max(s.modified, s.changed))).Abs() < least {
		return 0
	}
	return s.stamp()
}

func hasFraction(date int64) bool { return date%int64(time.Second) != 0 }

// identity counts the time of birth in, since a new file often gets the inode of one that is gone.
func (s status) identity() uint64 {
	if s.inode == 0 {
		return 0
	}
	return mix(s.inode, uint64(s.born))
}

// entry describes the file as far as that can be done without reading it.
func (s status) entry() entry {
	found := entry{Version: version{Mode: s.mode}, Identity: s.identity()}
	if s.linked {
		found.Marks = linked
	}
	if !s.mode.IsDir() {
		found.Version.Size = s.size
	}
	return found
}

// opaque describes a file that is not read, or a folder that is not entered, for the given reason.
func (s status) opaque(why place) entry {
	found := s.entry()
	found.Version.Mode |= fs.ModeIrregular
	found.Place = why
	binary.LittleEndian.PutUint64(found.Version.ID[:], found.Identity)
	if !s.mode.IsDir() {
		binary.LittleEndian.PutUint64(found.Version.ID[8:], uint64(s.modified))
	}
	return found
}

// existedAt returns the earliest time at which the file's content is known to have been on this
// machine. A rename keeps the time of birth, and a move between file systems that of the last write.
func (s status) existedAt() int64 {
	second := int64(time.Second)
	earliest := s.modified
	switch {
	case s.changed != 0 && s.changed%second == 0:
		earliest += int64(settled) // this file system rounds times down
	case s.born != 0 && s.modified%second == 0:
		earliest = max(s.modified, s.accessed) // an archive's date; unlike mv, tar does not set the time of access
	}
	if s.born%second != 0 {
		earliest = min(earliest, s.born)
	}
	return earliest
}

// special reports whether the file is a pipe, a socket or a device.
func (s status) special() bool { return s.mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 }

// mix hashes numbers into one that is never zero.
func mix(numbers ...uint64) (hash uint64) {
	for _, number := range numbers {
		hash = (hash ^ number) * 0x9e3779b97f4a7c15
		hash ^= hash >> 29
	}
	return max(hash, 1)
}

// isGone reports whether an error means that a path leads to nothing.
func isGone(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }
