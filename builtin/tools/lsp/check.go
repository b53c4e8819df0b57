package lsp

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"indus/engine/link/lspwire"
)

const (
	pullMethod = "textDocument/diagnostic"
	// pullAgain is the pause before a server is asked again for what it declined, as it may while it loads.
	pullAgain = 200 * time.Millisecond
)

// result is what a server says of one text of a file.
type result struct {
	problems []problem
	complete bool // otherwise there may be more
	unbuilt  bool // the server leaves the file out of its build, as for a build tag, and so finds nothing
}

// problem is a diagnostic, with what identifies it after its line has moved.
type problem struct {
	lspwire.Diagnostic
	words string // the message, without the line numbers that it cites
	line  string
}

// check has the server judge files as they are now, in the order given. It leaves out those that cannot
// be read. The texts in earlier stand in for what is on disk. When ctx ends, the rest are incomplete.
func (c *client) check(ctx context.Context, paths []string, earlier map[string]string, severity int) (map[string]result, error) {
	texts := readSources(paths)
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, readable := texts[path]
		return !readable
	})
	if len(paths) == 0 {
		return nil, nil
	}
	maps.Copy(texts, earlier)
	if err := c.show(ctx, paths, texts); err != nil {
		return nil, err
	}
	if err := c.settle(ctx, paths, false); err != nil {
		return nil, err
	}
	citations := regexp.MustCompile(`(:|\bline )\d+`)
	results := map[string]result{}
	for _, path := range paths {
		if c.open[path] == nil { // time ran out first
			results[path] = result{}
			continue
		}
		found, complete := c.reports.of(path, severity)
		lines := strings.Split(texts[path], "\n")
		problems := make([]problem, len(found))
		for i, d := range found {
			problems[i] = problem{Diagnostic: d, words: citations.ReplaceAllString(d.Message, "")}
			if number := d.Range.Start.Line; 0 <= number && number < len(lines) {
				problems[i].line = strings.TrimSpace(lines[number])
			}
		}
		results[path] = result{problems, complete, c.unbuilt(ctx, path, texts[path])}
	}
	return results, nil
}

// unbuilt reports whether gopls leaves an open file out for its build tags. It has to be asked:
// its first report on such a file is empty, and its warning may come much later.
func (c *client) unbuilt(ctx context.Context, path, text string) bool {
	if languageOf(path) != "go" || !strings.Contains(text, "//go:build") {
		return false
	}
	params := about(path)
	params.Position = &lspwire.Position{}
	err := c.conn.Call(ctx, "textDocument/hover", params, nil)
	return refused(err) && strings.Contains(err.Error(), "no package metadata")
}

// settle waits until the server has had its say on open files, or ctx ends. It fails only if the server does.
func (c *client) settle(ctx context.Context, paths []string, needsIndex bool) error {
	unpulled := slices.Clone(paths)
	for {
		var again <-chan time.Time
		if len(unpulled) > 0 && c.reports.pulling() { // some say only after their start that they must be asked
			unpulled = slices.DeleteFunc(unpulled, func(path string) bool { return c.pull(ctx, path) })
			if len(unpulled) > 0 {
				again = time.After(pullAgain)
			}
		}
		news := c.reports.news
		if again != nil {
			news = nil
		}
		select {
		case <-news:
		case <-again:
		case <-c.reports.quiet(paths, needsIndex):
			return nil
		case <-ctx.Done():
			return nil
		case <-c.conn.DisconnectNotify():
			return jsonrpc2.ErrClosed
		}
	}
}

// pull asks for a file's diagnostics, and reports whether they came.
func (c *client) pull(ctx context.Context, path string) bool {
	var answer struct{ Items []lspwire.Diagnostic }
	err := ctx.Err()
	switch {
	case err != nil:
	case c.tsserver.Load():
		answer.Items, err = c.tsserverDiagnostics(ctx, path)
	default:
		err = c.conn.Call(ctx, pullMethod, about(path), &answer)
	}
	c.reports.change(path, func(file *report) { file.pulled, file.answered, file.doubtful = answer.Items, err == nil, false })
	return err == nil
}

// refused reports whether an error is the server's own answer, and not its silence or its end.
func refused(err error) bool {
	_, ok := errors.AsType[*jsonrpc2.Error](err)
	return ok
}
