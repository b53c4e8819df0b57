package lsp

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
)

// warmUp gives a server that has just started time to load the project: some
// answer with nothing until they have, and some load none until a file is open.
func (q *query) warmUp(ctx context.Context) error {
	c := q.client
	if c.warm {
		return nil
	}
	c.warm = true
	if len(c.open) == 0 {
		sources := slices.DeleteFunc(slices.Sorted(maps.Keys(c.disk)), func(path string) bool { return !handles(c.block, path) })
		if err := c.refresh(ctx, sources[:min(1, len(sources))]); err != nil {
			return err
		}
	}
	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithTimeout(ctx, time.Until(deadline)/2)
	defer cancel()
	return c.settle(ctx, slices.Collect(maps.Keys(c.open)))
}

// findSymbols lists the file's symbols, or searches the project's. Each has a Location.
func (q *query) findSymbols(ctx context.Context) ([]symbol, error) {
	if err := q.warmUp(ctx); err != nil {
		return nil, err
	}
	var found []symbol
	var err error
	if q.Path == "" {
		err = q.client.conn.Call(ctx, "workspace/symbol", symbolParams{q.Symbol}, &found)
	} else {
		err = q.client.conn.Call(ctx, "textDocument/documentSymbol", about(q.Path), &found)
	}
	return slices.DeleteFunc(flatten(found, q.Path), func(s symbol) bool { return !q.visible(s.Location.URI.path()) }), err
}

func flatten(tree []symbol, path string) []symbol {
	var flat []symbol
	for _, s := range tree {
		if s.Location == nil {
			s.Location = &location{uriOf(path), s.SelectionRange}
		}
		flat = append(append(flat, s), flatten(s.Children, path)...)
	}
	return flat
}

// locate turns a line, a name or both into a position. The position is nil when the project has no such name.
func (q *query) locate(ctx context.Context) (documentParams, error) {
	if q.Line == 0 && q.Symbol == "" {
		return documentParams{}, fmt.Errorf("%s needs a symbol, and if it can, the line that it is on", q.Action)
	}
	path, first, last := q.Path, q.Line-1, q.Line-1
	if q.Line == 0 || path == "" {
		declared, err := q.declaration(ctx)
		if err != nil || declared == nil && path == "" {
			return documentParams{}, err
		}
		if first, last = 0, largestFile; declared != nil {
			path, first = declared.URI.path(), declared.Range.Start.Line
		}
		if err := q.client.refresh(ctx, []string{path}); err != nil {
			return documentParams{}, err
		}
	}
	lines := strings.Split(q.client.open[path].text, "\n")
	if first < 0 || first >= len(lines) {
		return documentParams{}, fmt.Errorf("%s has no line %d", q.service.show(path), first+1)
	}
	for line := first; line <= min(last, len(lines)-1); line++ {
		if character := column(lines[line], lastName(q.Symbol)); character >= 0 {
			params := about(path)
			params.Position = &position{line, character}
			return params, q.warmUp(ctx)
		}
	}
	if first == last {
		return documentParams{}, fmt.Errorf("%q is not on line %d, which is: %s", q.Symbol, q.Line, oneLine(lines[first]))
	}
	return documentParams{}, fmt.Errorf("%q is not in %s", q.Symbol, q.service.show(path))
}

func (q *query) declaration(ctx context.Context) (*location, error) {
	found, err := q.findSymbols(ctx)
	var near *location
	for _, s := range found {
		if s.Name == q.Symbol {
			return s.Location, nil
		}
		if near == nil && lastName(s.Name) == lastName(q.Symbol) {
			near = s.Location
		}
	}
	return near, err
}

// lastName returns "Close" of "(*File).Close" or "File::Close".
func lastName(qualified string) string { return qualified[strings.LastIndexAny(qualified, ".:")+1:] }

// column returns where a whole word first stands in a line, or -1. Without a word, it is where the line's text starts.
func column(line, word string) int {
	pattern := `^\s*()`
	if word != "" {
		if !strings.Contains(line, word) {
			return -1
		}
		pattern = `(?:^|[^\pL\pN_])(` + regexp.QuoteMeta(word) + `)(?:$|[^\pL\pN_])`
	}
	match := regexp.MustCompile(pattern).FindStringSubmatchIndex(line)
	if match == nil {
		return -1
	}
	return len(utf16.Encode([]rune(line[:match[2]])))
}
