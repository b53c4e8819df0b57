package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"indus/engine/contract"
	"indus/engine/file"
)

// End stops following the turn and records it. The checkpoint is nil if no
// file is known to have changed.
func (t *Turn) End(ctx context.Context) (*contract.Checkpoint, error) {
	t.stopWarmUp()
	t.mu.Lock()
	defer t.mu.Unlock()
	defer t.store.enforceQuota()
	if !slices.ContainsFunc(slices.Collect(maps.Values(t.changes)), (*change).ofFile) {
		if t.missed {
			return nil, t.err
		}
		return nil, nil
	}
	ctx = context.WithoutCancel(ctx)
	if t.tree != nil && t.commands == 0 {
		t.refresh(ctx)
	}
	var versions []version
	for _, change := range t.changes {
		if !change.unsure {
			versions = append(versions, change.before, change.after)
		}
	}
	t.store.secure(ctx, versions)
	return t.checkpoint()
}

func (t *Turn) checkpoint() (*contract.Checkpoint, error) {
	checkpoint := &contract.Checkpoint{Root: t.store.root, Paths: []string{}}
	before, after := manifest{}, manifest{}
	kept := func(v version) bool { return !v.hasContent() || t.store.renew(v.ID) }
	var large, lost []string
	for _, name := range slices.Sorted(maps.Keys(t.changes)) {
		switch change := t.changes[name]; {
		case change.before == change.after || change.unsure && !change.ofFile():
		case change.unsure:
			checkpoint.Unsure = append(checkpoint.Unsure, name)
		case max(change.before.Size, change.after.Size) > t.store.maxFile:
			large = append(large, name)
		case !kept(change.before) || !kept(change.after):
			lost = append(lost, name)
		default:
			before[name], after[name] = entry{Version: change.before}, entry{Version: change.after}
			if change.ofFile() {
				checkpoint.Paths = append(checkpoint.Paths, name)
			}
		}
	}
	checkpoint.Omitted = t.omissions(large, lost)

	var errBefore, errAfter error
	checkpoint.Before, errBefore = t.store.putManifest(before)
	checkpoint.After, errAfter = t.store.putManifest(after)
	if err := cmp.Or(errBefore, errAfter); err != nil {
		return nil, err
	}
	return checkpoint, nil
}

// omissions puts into words what a checkpoint does not cover.
func (t *Turn) omissions(large, lost []string) (words []string) {
	if t.noScans != "" {
		words = append(words, fmt.Sprintf("Undo covers the file tools, but not commands, %s.", t.noScans))
	}
	if t.tree != nil {
		for name, found := range t.tree.entries {
			if found.Version.Size > t.store.maxFile && !slices.Contains(large, name) {
				large = append(large, name)
			}
		}
	}
	if len(large) > 0 {
		words = append(words, fmt.Sprintf("Files over %s are not covered: %s.", file.Size(t.store.maxFile), some(large)))
	}
	if len(lost) > 0 {
		why := cmp.Or(t.err, errors.New("unreadable, or beyond the quota"))
		words = append(words, fmt.Sprintf("No copy could be kept of %s (%v).", some(lost), why))
	}
	maps.DeleteFunc(t.others, func(name string, _ bool) bool { return t.changes[name] != nil })
	if len(t.others) > 0 {
		words = append(words, fmt.Sprintf("Changes made between the agent's calls are not covered: %s.", some(slices.Collect(maps.Keys(t.others)))))
	}
	return words
}

// some lists the first few names.
func some(names []string) string {
	const most = 10
	names = slices.Sorted(slices.Values(names))
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
