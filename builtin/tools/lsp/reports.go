package lsp

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

// How long a server must be silent before its last report counts. Reports on other files
// follow closely, and servers that do not number theirs send syntax and types apart.
const (
	quietNumbered   = 120 * time.Millisecond
	quietUnnumbered = 700 * time.Millisecond
)

// reports holds a server's diagnostics, and knows which are about the present text of a file.
type reports struct {
	news chan struct{}

	mu       sync.Mutex
	files    map[string]*report
	working  map[string]bool // the tokens of work in progress
	versions bool            // the server says which version it reports on
}

type report struct {
	pushed, pulled []diagnostic
	version        int  // the one last opened; zero if none was
	answered       bool // there is a report on that version
	doubtful       bool // the version before got none, so an unnumbered report may be on that
}

func newReports() *reports {
	return &reports{news: make(chan struct{}, 1), files: map[string]*report{}, working: map[string]bool{}}
}

// change edits the report on a file, and wakes whoever waits.
func (r *reports) change(path string, edit func(*report)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.files[path] == nil {
		r.files[path] = &report{}
	}
	edit(r.files[path])
	r.wake()
}

func (r *reports) wake() {
	select {
	case r.news <- struct{}{}:
	default:
	}
}

func (r *reports) expect(path string, version int) {
	r.change(path, func(file *report) {
		*file = report{version: version, doubtful: file.doubtful}
	})
}

// withdraw drops what was said of a file that is being closed.
func (r *reports) withdraw(path string) {
	r.change(path, func(file *report) { file.pushed, file.pulled, file.doubtful = nil, nil, !file.answered })
}

func (r *reports) publish(p publication) {
	r.change(p.URI.path(), func(file *report) {
		switch {
		case p.Version == nil || *p.Version == 0:
			if file.answered || file.version == 0 || !r.versions {
				file.pushed, file.answered = p.Diagnostics, true
			}
		case *p.Version == file.version:
			r.versions = true
			file.pushed, file.answered, file.doubtful = p.Diagnostics, true, false
		default:
			r.versions = true
		}
	})
}

func (r *reports) progress(work workDone) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	// An index may take many minutes, and diagnostics do not wait for it.
	case work.Value.Kind == "begin" && !strings.Contains(strings.ToLower(work.Value.Title), "index"):
		r.working[string(work.Token)] = true
		r.wake()
	case work.Value.Kind == "end":
		delete(r.working, string(work.Token))
		r.wake()
	}
}

func (r *reports) numbered() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.versions
}

// quiet returns a channel that fires if the reports on the files, which are all in, stay as they are. Otherwise it is nil.
func (r *reports) quiet(paths []string) <-chan time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case len(r.working) > 0 || slices.ContainsFunc(paths, func(path string) bool { return !r.files[path].answered }):
		return nil
	case r.versions:
		return time.After(quietNumbered)
	}
	return time.After(quietUnnumbered)
}

// of returns a file's diagnostics, down to a severity. Unless they are complete, none does not mean clean.
func (r *reports) of(path string, severity int) (found []diagnostic, complete bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	file := r.files[path]
	for _, d := range slices.Concat(file.pushed, file.pulled) {
		if d.Severity = cmp.Or(d.Severity, severityError); d.Severity <= severity && !slices.Contains(found, d) {
			found = append(found, d)
		}
	}
	slices.SortStableFunc(found, func(a, b diagnostic) int { return a.Range.Start.compare(b.Range.Start) })
	return found, file.answered && !file.doubtful && len(r.working) == 0
}

func (p position) compare(q position) int {
	return cmp.Or(cmp.Compare(p.Line, q.Line), cmp.Compare(p.Character, q.Character))
}

func (r *reports) paths() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.files))
}

// settle waits until the server has had its say on open files, or ctx ends. It fails only if the server does.
func (c *client) settle(ctx context.Context, paths []string) error {
	for _, path := range paths {
		var answer struct{ Items []diagnostic }
		if c.pulls && c.conn.Call(ctx, "textDocument/diagnostic", about(path), &answer) == nil && answer.Items != nil {
			c.reports.change(path, func(file *report) { file.pulled, file.answered, file.doubtful = answer.Items, true, false })
		}
	}
	for {
		select {
		case <-c.reports.news:
		case <-c.reports.quiet(paths):
			c.warm = true
			return nil
		case <-ctx.Done():
			return nil
		case <-c.conn.DisconnectNotify():
			return jsonrpc2.ErrClosed
		}
	}
}
