package lsp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"indus/engine/link/lspwire"
)

// query is one call of the tool, put to one server.
type query struct {
	arguments
	service  *service
	client   *client
	visible  func(path string) bool
	mentions []string // files that hold the symbol, which load has opened
	loading  bool     // the server had not loaded the project when it was asked
}

func (q *query) run(ctx context.Context) (lines []string, err error) {
	if q.Path != "" {
		if _, err := readSource(q.Path); err != nil {
			return nil, err
		}
	}
	switch q.Action {
	case "diagnostics":
		return q.diagnostics(ctx)
	case "symbols":
		lines, err = q.symbols(ctx)
	case "hover":
		lines, err = q.hover(ctx)
	case "definition", "references":
		lines, err = q.locations(ctx)
	default:
		return nil, fmt.Errorf("there is no action %q", q.Action)
	}
	if q.loading && err == nil {
		lines = slices.Insert(lines, 0, fmt.Sprintf("Language server %q is still loading the project, so this may be incomplete.", q.client.block.Name))
	}
	return lines, err
}

// diagnostics checks the file or, without one, those that are open or were last heard to have errors.
func (q *query) diagnostics(ctx context.Context) ([]string, error) {
	c := q.client
	paths := []string{q.Path}
	if q.Path == "" {
		paths = slices.DeleteFunc(c.reports.noted(), func(path string) bool { return !handles(c.block, path) || !q.visible(path) })
		paths = paths[:min(len(paths), mostDependents)]
	}
	results, err := c.check(ctx, paths, nil, lspwire.SeverityWarning)
	if err != nil {
		return nil, err
	}
	var lines []string
	for _, path := range slices.Sorted(maps.Keys(results)) {
		result := results[path]
		for _, found := range result.problems {
			lines = append(lines, q.service.describe(path, found.Diagnostic))
		}
		switch {
		case result.unbuilt:
			lines = append(lines, q.service.unbuilt(c.block, path))
		case !result.complete:
			lines = append(lines, q.service.unknown(c.block, path))
		case len(result.problems) == 0:
			lines = append(lines, q.service.show(path)+": clean")
		}
	}
	if q.Path == "" {
		lines = append(lines, "Other files are unknown; give a path to check one.")
	}
	return lines, nil
}

func (q *query) symbols(ctx context.Context) ([]string, error) {
	if err := q.load(ctx); err != nil {
		return nil, err
	}
	found, err := q.findSymbols(ctx, q.Path)
	var lines []string
	for _, s := range found {
		at := s.Location
		if strings.Contains(strings.ToLower(s.Name), strings.ToLower(q.Symbol)) {
			lines = append(lines, fmt.Sprintf("%s:%d: %s", q.service.show(at.URI.Path()), at.Range.Start.Line+1,
				oneLine(s.kindName()+" "+s.Name+" "+s.Detail)))
		}
	}
	return lines, err
}

func (q *query) hover(ctx context.Context) ([]string, error) {
	params, err := q.locate(ctx)
	if params.Position == nil {
		return nil, err
	}
	var answer struct{ Contents oneOrMany[markup] }
	err = q.client.conn.Call(ctx, "textDocument/hover", params, &answer)
	var lines []string
	for _, content := range answer.Contents {
		if text := strings.TrimSpace(content.Value); text != "" {
			lines = append(lines, text)
		}
	}
	return lines, err
}

func (q *query) locations(ctx context.Context) ([]string, error) {
	params, err := q.locate(ctx)
	if params.Position == nil {
		return nil, err
	}
	if q.Action == "references" {
		params.Context = &referenceContext{IncludeDeclaration: true}
	}
	var found oneOrMany[lspwire.Location]
	err = q.client.conn.Call(ctx, "textDocument/"+q.Action, params, &found)
	slices.SortFunc(found, func(a, b lspwire.Location) int {
		return cmp.Or(cmp.Compare(a.URI, b.URI), a.Range.Start.Compare(b.Range.Start))
	})
	var lines, source []string
	for i, at := range found {
		path, line := at.URI.Path(), at.Range.Start.Line
		if i == 0 || at.URI != found[i-1].URI {
			text, _ := readSource(path) // a location is of use without its text
			source = strings.Split(text, "\n")
		}
		if q.visible(path) && 0 <= line {
			text := strings.Join(source[min(line, len(source)):min(line+1, len(source))], "")
			lines = append(lines, fmt.Sprintf("%s:%d: %s", q.service.show(path), line+1, oneLine(text)))
		}
	}
	return slices.Compact(lines), err
}
