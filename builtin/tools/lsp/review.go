package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"indus/engine/contract"
	"indus/engine/link/lspwire"
	"indus/engine/workspace/file"
)

const (
	reviewTimeout = 5 * time.Second
	// coldTimeout is for a server's first review, which waits for it to load the project.
	coldTimeout = 20 * time.Second
	reviewLines = 20
)

// review compares the errors after a reply's edits with those before them.
type review struct {
	service *service
	batches []*batch
}

// batch is the part of a review that falls to one server.
type batch struct {
	server     *server
	edited     []string
	original   map[string]string // the texts of those that existed
	unsearched map[string]*edit  // the edits whose dependents are yet to be found
	dependents []string
	omitted    int // dependents beyond the limit
	before     map[string]result
	late       bool // the server has kept one edit waiting in vain, and may not hold up the others
}

// NewReview starts nothing until a file that a server covers is about to change.
func (s *service) NewReview() contract.Review { return &review{service: s} }

// Before learns the errors that the files, and those that depend on them, already have.
func (r *review) Before(ctx context.Context, paths []string, preview func() (string, error)) {
	for _, path := range paths {
		resolved := file.Real(path)
		server := r.service.serverFor(resolved)
		if server == nil {
			continue
		}
		diff, err := preview()
		if err != nil {
			return // the call is going to fail
		}
		r.batchOf(server).add(resolved, editIn(diff, file.Relative(path, r.service.options.Workspace.Cwd)))
	}
	for _, b := range r.batches {
		if len(b.unsearched) > 0 && !b.late {
			b.measureBefore(ctx)
		}
		for path := range b.unsearched {
			b.unsearched[path] = nil // its line numbers are about to lose their meaning
		}
	}
}

func (r *review) batchOf(server *server) *batch {
	for _, b := range r.batches {
		if b.server == server {
			return b
		}
	}
	b := &batch{server: server, original: map[string]string{}, unsearched: map[string]*edit{}, before: map[string]result{}}
	r.batches = append(r.batches, b)
	return b
}

func (b *batch) add(path string, change *edit) {
	b.unsearched[path] = change
	if slices.Contains(b.edited, path) {
		return
	}
	b.edited = append(b.edited, path)
	text, err := readSource(path)
	if err == nil {
		b.original[path] = text
	} else if errors.Is(err, fs.ErrNotExist) {
		b.before[path] = result{complete: true}
	}
}

// use runs work within the time that one look at the files may take, once their dependents are found.
func (b *batch) use(ctx context.Context, work func(context.Context, *client) error) error {
	timeout := reviewTimeout
	if b.server.cold() {
		timeout = coldTimeout
	}
	ctx, cancel := limit(ctx, cmp.Or(b.server.block.Exec.Timeout, timeout))
	defer cancel()
	defer func() { b.late = ctx.Err() != nil }()
	return b.server.use(ctx, func(c *client) error {
		if len(b.unsearched) > 0 {
			found, omitted, err := c.dependents(ctx, b.unsearched)
			if err != nil {
				return err
			}
			b.dependents = append(b.dependents, found...)
			b.omitted = max(b.omitted, omitted)
			clear(b.unsearched)
		}
		return work(ctx, c)
	})
}

// files returns the edited files, and then their dependents.
func (b *batch) files() []string {
	var paths []string
	for _, path := range slices.Concat(b.edited, b.dependents) {
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (b *batch) measureBefore(ctx context.Context) {
	// A failure shows in the findings, as errors whose age is unknown.
	_ = b.use(ctx, func(ctx context.Context, c *client) error {
		unmeasured := slices.DeleteFunc(b.files(), func(path string) bool { return b.before[path].complete })
		// The reply's earlier edits are taken back, or what they broke would pass for old.
		results, err := c.check(ctx, unmeasured, b.original, lspwire.SeverityError)
		maps.Copy(b.before, results)
		return err
	})
}

// Findings returns the errors that are new, and says which files could not be checked. Silence means that there are neither.
func (r *review) Findings(ctx context.Context, visible func(path string) bool) string {
	var lines, notes []string
	for _, b := range r.batches {
		paths := func() []string {
			return slices.DeleteFunc(b.files(), func(path string) bool { return !slices.Contains(b.edited, path) && !visible(path) })
		}
		var after map[string]result
		err := b.use(ctx, func(ctx context.Context, c *client) (err error) {
			after, err = c.check(ctx, paths(), nil, lspwire.SeverityError)
			return err
		})
		if err != nil {
			notes = append(notes, fmt.Sprintf("Diagnostics are unknown: %v", err))
			continue
		}
		found, remarks := r.compare(b, paths(), after)
		lines, notes = append(lines, found...), append(notes, remarks...)
	}
	return strings.TrimSpace(abridge(lines, reviewLines) + "\n" + abridge(notes, reviewLines))
}

// compare returns a line for each new error, and notes on what those lines leave out.
func (r *review) compare(b *batch, paths []string, after map[string]result) (lines, notes []string) {
	s, name := r.service, b.server.block.Name
	var moved []problem // the errors of files that are gone, which a new file may have brought along
	for _, path := range b.edited {
		if _, err := readSource(path); errors.Is(err, fs.ErrNotExist) {
			moved = append(moved, b.before[path].problems...)
		} else if err != nil {
			notes = append(notes, fmt.Sprintf("Diagnostics are unknown: %v", err))
		}
	}
	var unchecked, undated []string
	for _, path := range paths {
		now, exists := after[path]
		if !exists {
			continue
		}
		edited := slices.Contains(b.edited, path)
		old := b.before[path].problems
		if _, existed := b.original[path]; edited && !existed {
			old = moved
		}
		fresh := newProblems(old, now.problems)
		for _, found := range fresh {
			lines = append(lines, s.describe(path, found.Diagnostic))
		}
		if len(fresh) > 0 && !b.before[path].complete {
			undated = append(undated, path)
		}
		if remaining := len(now.problems) - len(fresh); edited && remaining > 0 {
			notes = append(notes, fmt.Sprintf("%s: earlier errors that remain: %d", s.show(path), remaining))
		}
		if now.unbuilt && edited {
			notes = append(notes, s.unbuilt(b.server.block, path))
		} else if !now.complete && edited {
			notes = append(notes, s.unknown(b.server.block, path))
		} else if !now.complete {
			unchecked = append(unchecked, path)
		}
	}
	if len(undated) > 0 {
		notes = append(notes, fmt.Sprintf("%s: these errors may be older than the edit, since language server %q had not reported before it", s.list(undated), name))
	}
	if len(unchecked) > 0 {
		notes = append(notes, fmt.Sprintf("%s: may use what changed, but diagnostics are unknown: language server %q has not reported in time", s.list(unchecked), name))
	}
	if b.omitted > 0 {
		notes = append(notes, fmt.Sprintf("%d more files may use what changed, and were not checked; run the compiler.", b.omitted))
	}
	return lines, notes
}

// newProblems returns those of now that old does not account for. Of several with the
// same words, the old ones are those whose line reads as it did, wherever it is now.
func newProblems(old, now []problem) []problem {
	type key struct{ words, line string }
	exact, alike := map[key]int{}, map[string]int{}
	for _, p := range old {
		exact[key{p.words, p.line}]++
		alike[p.words]++
	}
	var changed, fresh []problem
	for _, p := range now {
		if k := (key{p.words, p.line}); exact[k] > 0 {
			exact[k]--
			alike[p.words]--
		} else {
			changed = append(changed, p)
		}
	}
	for _, p := range changed {
		if alike[p.words] > 0 {
			alike[p.words]--
		} else {
			fresh = append(fresh, p)
		}
	}
	return fresh
}
