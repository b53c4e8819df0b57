package snapshot

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"indus/engine/file"
)

// settled is how old a file must be for its stamp to be trusted. A younger one
// might change again within one tick of the file system's clock.
const settled = 2 * time.Second

// stat describes the named path itself. Nothing is there if a link now stands
// where one of its folders did.
func (s *Store) stat(name string) (fs.FileInfo, bool) {
	path := s.path(name)
	info, err := os.Lstat(path)
	return info, err == nil && file.Real(filepath.Dir(path)) == filepath.Dir(path)
}

// look returns the version that a path holds now, with its content if that could be read.
func (s *Store) look(name string) (version, []byte) {
	info, exists := s.stat(name)
	if !exists {
		return absent, nil
	}
	found, content := s.read(name, info)
	return found.Version, content
}

// keep is look, with the content put in the store.
func (s *Store) keep(name string) (version, error) {
	found, content := s.look(name)
	if content == nil {
		return found, nil
	}
	return found, s.put(found.ID, content)
}

func (s *Store) read(name string, info fs.FileInfo) (entry, []byte) {
	if info.IsDir() {
		return entry{Version: folder}, nil
	}
	found := entry{Version: version{Mode: info.Mode(), Size: info.Size()}, Stamp: stampOf(info)}
	recent := time.Since(info.ModTime()).Abs() < settled

	content, err := s.readContent(s.path(name), info)
	if err != nil {
		found.Version.ID = idOf(fmt.Append(nil, "unread ", name, found.Stamp))
		return found, nil
	}
	if recent {
		found.Stamp = stamp{}
	}
	found.Version.ID, found.Version.Size = idOf(content), int64(len(content))
	return found, content
}

func (s *Store) readContent(path string, info fs.FileInfo) ([]byte, error) {
	if info.Mode().Type() != fs.ModeSymlink {
		return file.Read(path, s.maxFile)
	}
	target, err := os.Readlink(path)
	return []byte(target), err
}
