package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"indus/engine/contract"
	"indus/engine/file"
)

// Undo takes back a turn's changes. A file that has changed since is reported
// as a conflict, and left as it is.
func (s *Store) Undo(ctx context.Context, checkpoint contract.Checkpoint) (contract.Reversal, error) {
	return s.of(checkpoint).reverse(ctx, checkpoint, checkpoint.After, checkpoint.Before)
}

// Redo makes an undone turn's changes again, with the same care.
func (s *Store) Redo(ctx context.Context, checkpoint contract.Checkpoint) (contract.Reversal, error) {
	reversal, err := s.of(checkpoint).reverse(ctx, checkpoint, checkpoint.Before, checkpoint.After)
	reversal.Redo = true
	return reversal, err
}

// step takes one path from a version to another.
type step struct {
	name     string
	from, to version
}

func (s *Store) steps(fromName, toName string) ([]step, error) {
	from, err := s.getManifest(fromName)
	if err != nil {
		return nil, err
	}
	to, err := s.getManifest(toName)
	var steps []step
	for _, name := range to.names() {
		steps = append(steps, step{name, from[name].Version, to[name].Version})
	}
	return steps, err
}

func (s *Store) reverse(ctx context.Context, checkpoint contract.Checkpoint, fromName, toName string) (contract.Reversal, error) {
	reversal := contract.Reversal{Restored: []string{}, Conflicts: []string{}, Notes: slices.Clone(checkpoint.Omitted)}
	if len(checkpoint.Unsure) > 0 {
		reversal.Notes = append(reversal.Notes, fmt.Sprintf("Left alone, since the turn's changes cannot be told from those of another session or the user: %s.", some(checkpoint.Unsure)))
	}
	if _, err := os.Stat(s.root); err != nil {
		return reversal, fmt.Errorf("the folder that the turn worked in is gone: %w", err)
	}
	steps, err := s.steps(fromName, toName)
	if err != nil {
		return reversal, err
	}

	// Nothing is touched until all that is needed, and all that would be lost, is known to be sound.
	var due []step
	for _, step := range steps {
		now, content := s.look(step.name)
		switch {
		case now == step.to:
		case now == step.from:
			if _, err := s.content(step.to); err != nil {
				return reversal, fmt.Errorf("%s: %w", step.name, err)
			}
			if content != nil {
				err = s.put(now.ID, content)
			}
			due = append(due, step)
		case step.ofFile():
			reversal.Conflicts = append(reversal.Conflicts, step.name)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return reversal, err
		}
	}
	s.take(due, &reversal)
	return reversal, nil
}

func (s step) ofFile() bool { return s.from.hasContent() || s.to.hasContent() }

// take clears the way from the deepest path up, then builds from the top down.
func (s *Store) take(steps []step, reversal *contract.Reversal) {
	neighbours := s.neighbours()
	failed := map[string]error{}
	for _, step := range slices.Backward(steps) {
		neighbours.announce(step.name)
		// A file is replaced in one move unless its kind or mode is in the way.
		if step.from != absent && (step.from.Mode != step.to.Mode || !step.from.Mode.IsRegular() || step.from.Mode&0o200 == 0) {
			failed[step.name] = os.Remove(s.path(step.name)) // a folder that holds anything stays
		}
	}
	for _, step := range steps {
		err := failed[step.name]
		if err == nil && step.to != absent {
			err = s.create(s.path(step.name), step.to)
		}
		switch {
		case !step.ofFile():
		case err != nil:
			reversal.Conflicts = append(reversal.Conflicts, step.name)
			reversal.Notes = append(reversal.Notes, fmt.Sprintf("%s could not be restored: %v.", step.name, err))
		default:
			if reversal.Restored = append(reversal.Restored, step.name); !step.to.hasContent() {
				reversal.Removed = append(reversal.Removed, step.name)
			}
		}
	}
}

func (s *Store) create(path string, v version) error {
	dir := filepath.Dir(path)
	if file.Real(dir) != dir {
		return fmt.Errorf("a link now stands in the place of %s", s.name(dir))
	}
	if v == folder {
		return os.MkdirAll(path, 0o777)
	}
	content, err := s.content(v)
	if err = cmp.Or(err, os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	if v.Mode.Type() == fs.ModeSymlink {
		return os.Symlink(string(content), path)
	}
	if err := file.Write(path, content, v.Mode.Perm()); err != nil {
		return err
	}
	return os.Chmod(path, v.Mode)
}
