package lsp

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	reviewTimeout = 5 * time.Second
	reviewLines   = 20
)

// complaints counts a file's errors by their words, since an edit moves their lines.
type complaints map[string]int

// Review returns the errors that no model has been told of, or says that they are unknown. Silence means that there are none.
func (s *service) Review(ctx context.Context, paths []string) string {
	var servers []*server
	files := map[*server][]string{}
	for _, path := range paths {
		path, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue // it was deleted
		}
		server := s.serverFor(path)
		if server == nil {
			continue
		}
		if files[server] == nil {
			servers = append(servers, server)
		}
		files[server] = append(files[server], path)
	}
	var lines []string
	for _, server := range servers {
		lines = append(lines, s.review(ctx, server, files[server])...)
	}
	return abridge(lines, reviewLines)
}

func (s *service) review(ctx context.Context, server *server, paths []string) (lines []string) {
	ctx, cancel := limit(ctx, cmp.Or(server.block.Exec.Timeout, reviewTimeout))
	defer cancel()
	err := server.use(ctx, paths, func(c *client) error {
		if err := c.settle(ctx, paths); err != nil {
			return err
		}
		for _, path := range paths {
			lines = append(lines, s.reviewFile(c, path)...)
		}
		// Of other files only a count is given: the rules were not asked whether they may be shown.
		for _, path := range c.reports.paths() {
			if fresh, _ := c.tell(path); len(fresh) > 0 && !slices.Contains(paths, path) {
				lines = append(lines, fmt.Sprintf("%s: new errors: %d", s.show(path), len(fresh)))
			}
		}
		return nil
	})
	if err != nil {
		return []string{fmt.Sprintf("Diagnostics are unknown: %v", err)}
	}
	return lines
}

func (s *service) reviewFile(c *client, path string) (lines []string) {
	fresh, old := c.tell(path)
	for _, d := range fresh {
		lines = append(lines, s.describe(path, d))
	}
	if old > 0 {
		lines = append(lines, fmt.Sprintf("%s: earlier errors that remain: %d", s.show(path), old))
	}
	if _, complete := c.reports.of(path, severityError); !complete && len(lines) == 0 {
		lines = append(lines, s.unknown(c, path))
	}
	return lines
}

// tell parts a file's errors into new and old, and takes them all as told.
func (c *client) tell(path string) (fresh []diagnostic, old int) {
	found, complete := c.reports.of(path, severityError)
	if !complete && len(found) == 0 {
		return nil, 0
	}
	now := complaints{}
	for _, d := range found {
		if now[d.Message]++; now[d.Message] > c.told[path][d.Message] {
			fresh = append(fresh, d)
		}
	}
	c.told[path] = now
	return fresh, len(found) - len(fresh)
}

func (s *service) describe(path string, d diagnostic) string {
	severity := "error"
	if d.Severity == severityWarning {
		severity = "warning"
	}
	at := d.Range.Start
	return fmt.Sprintf("%s:%d:%d: %s: %s", s.show(path), at.Line+1, at.Character+1, severity, oneLine(d.Message))
}

func (s *service) unknown(c *client, path string) string {
	return fmt.Sprintf("%s: diagnostics are unknown: language server %q has not reported on this version yet", s.show(path), c.block.Name)
}

func oneLine(text string) string {
	const longest = 300
	if text = strings.Join(strings.Fields(text), " "); len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

func abridge(lines []string, most int) string {
	if len(lines) > most {
		lines = append(lines[:most:most], fmt.Sprintf("… and %d more", len(lines)-most))
	}
	return strings.Join(lines, "\n")
}
