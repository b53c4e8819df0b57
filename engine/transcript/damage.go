package transcript

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"indus/engine/contract"
)

// ErrDamaged marks a session whose file cannot be read as it was written.
var ErrDamaged = errors.New("the file is damaged")

func (s *Store) damagedDir() string { return filepath.Join(s.dir, "damaged") }

// Damaged returns the paths of the files that have been set aside. indus never deletes them.
func (s *Store) Damaged() []string {
	files, _ := os.ReadDir(s.damagedDir())
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = filepath.Join(s.damagedDir(), file.Name())
	}
	return paths
}

// setAside moves a session's file out of the store, and returns its new path.
func (s *Store) setAside(id string) (string, error) {
	if _, err := os.Stat(s.file(id)); err != nil {
		return "", err
	}
	if err := os.MkdirAll(s.damagedDir(), 0o700); err != nil {
		return "", err
	}
	path := filepath.Join(s.damagedDir(), fmt.Sprintf("%s-%d%s", id, time.Now().UnixMicro(), sessionSuffix))
	return path, os.Rename(s.file(id), path)
}

// rescue sets a damaged session aside, and saves the entries before the damage
// as a new one. It gives up the lock, and returns the error that tells the user.
func (s *Store) rescue(id string, owner *owner, damage error) error {
	defer owner.remove()
	path, err := s.setAside(id)
	if err != nil {
		return fmt.Errorf("%w; it could not be set aside: %w", damage, err)
	}
	damage = fmt.Errorf("%w; it was moved to %s", damage, path)

	head, entries, _ := readSession(path)
	if len(entries) == 0 {
		return damage
	}
	head.Info.ID = id
	intact := &Session{head, entries}
	rescued, err := s.Fork(intact, min(contract.EntryID(len(entries)), max(head.Head, 1)))
	if err != nil {
		return damage
	}
	defer rescued.Close()
	return fmt.Errorf("%w, and the %d entries that lead up to the damage are now session %s", damage, rescued.Info().Entries, rescued.Info().ID)
}
