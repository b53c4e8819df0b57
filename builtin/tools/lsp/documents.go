package lsp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"indus/engine/ignore"
)

const (
	largestFile = 4 << 20
	mostWatched = 50_000
	mostOpen    = 24
)

// document is a file that the server has open.
type document struct {
	text  string
	stale bool // some file has changed since it was opened, so its diagnostics may have too
}

// stamp tells whether a file has changed.
type stamp struct{ modified, size int64 }

// refresh makes the server's view match the disk, whoever changed that, and opens the files at paths.
// A file is opened anew, not changed, because every server reports on a file that is opened.
func (c *client) refresh(ctx context.Context, paths []string) error {
	disk, err := c.survey(ctx)
	if err != nil {
		return err
	}
	changes := changesBetween(c.disk, disk)
	texts := map[string]string{}
	for _, path := range paths {
		if texts[path], err = readSource(path); err != nil {
			return err
		}
	}
	closed := false
	for path, open := range c.open {
		open.stale = open.stale || len(changes) > 0
		text, wanted := texts[path]
		var gone error
		if !wanted {
			text, gone = readSource(path)
		}
		if gone != nil || text != open.text || wanted && open.stale || !wanted && len(c.open) > mostOpen {
			delete(c.open, path)
			c.reports.withdraw(path)
			closed = true
			err = errors.Join(err, c.conn.Notify(ctx, "textDocument/didClose", about(path)))
		}
	}
	if c.disk = disk; len(changes) > 0 {
		err = errors.Join(err, c.conn.Notify(ctx, "workspace/didChangeWatchedFiles", watchedParams{changes}))
	}
	if err == nil && closed && !c.reports.numbered() {
		err = c.drain(ctx)
	}
	for _, path := range paths {
		if err == nil && c.open[path] == nil {
			err = c.openFile(ctx, path, texts[path])
		}
	}
	return err
}

// drain waits until the server has dealt with all that it was sent. Closing a file
// clears its diagnostics, and that must not pass for a report on the next version.
func (c *client) drain(ctx context.Context) error {
	err := c.conn.Call(ctx, "$/indus/drain", struct{}{}, nil)
	if _, refused := errors.AsType[*jsonrpc2.Error](err); refused {
		return nil
	}
	return err
}

func (c *client) openFile(ctx context.Context, path, text string) error {
	c.version++
	c.open[path] = &document{text: text}
	c.reports.expect(path, c.version)
	opened := documentParams{TextDocument: textDocument{uriOf(path), languageOf(path), c.version, &text}}
	if err := c.conn.Notify(ctx, "textDocument/didOpen", opened); err != nil {
		return err
	}
	return c.conn.Notify(ctx, "textDocument/didSave", about(path))
}

func about(path string) documentParams {
	return documentParams{TextDocument: textDocument{URI: uriOf(path)}}
}

// survey stamps the files of the project that the server cares about.
func (c *client) survey(ctx context.Context) (map[string]stamp, error) {
	disk := make(map[string]stamp, len(c.disk))
	err := ignore.Walk(ctx, c.root, func(path string, entry fs.DirEntry) error {
		if len(disk) == mostWatched {
			return fs.SkipAll
		}
		if entry.IsDir() || !handles(c.block, path) && !slices.Contains(c.block.Roots, entry.Name()) {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			disk[path] = stamp{info.ModTime().UnixNano(), info.Size()}
		}
		return nil
	})
	return disk, err
}

func changesBetween(before, after map[string]stamp) []fileEvent {
	var changes []fileEvent
	for path, now := range after {
		if then, existed := before[path]; !existed {
			changes = append(changes, fileEvent{uriOf(path), fileCreated})
		} else if then != now {
			changes = append(changes, fileEvent{uriOf(path), fileChanged})
		}
	}
	for path := range before {
		if _, exists := after[path]; !exists {
			changes = append(changes, fileEvent{uriOf(path), fileDeleted})
		}
	}
	return changes
}

func readSource(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > largestFile {
		return "", fmt.Errorf("%s is not a source file of at most %d MiB", path, largestFile>>20)
	}
	data, err := os.ReadFile(path)
	return strings.TrimPrefix(string(data), "\uFEFF"), err
}
