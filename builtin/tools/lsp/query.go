package lsp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// query is one call of the tool, put to one server.
type query struct {
	arguments
	service *service
	client  *client
	visible func(path string) bool
}

func (q *query) run(ctx context.Context) ([]string, error) {
	switch q.Action {
	case "diagnostics":
		return q.diagnostics(ctx)
	case "symbols":
		return q.symbols(ctx)
	case "hover":
		return q.hover(ctx)
	case "definition", "references":
		return q.locations(ctx)
	}
	return nil, fmt.Errorf("there is no action %q", q.Action)
}

func (q *query) diagnostics(ctx context.Context) ([]string, error) {
	c := q.client
	wanted := []string{q.Path}
	if q.Path == "" {
		wanted = slices.Sorted(maps.Keys(c.open))
		if err := c.refresh(ctx, wanted); err != nil {
			return nil, err
		}
	}
	if err := c.settle(ctx, wanted); err != nil {
		return nil, err
	}
	shown := wanted
	if q.Path == "" {
		shown = c.reports.paths()
	}
	var lines []string
	for _, path := range shown {
		if !q.visible(path) {
			continue
		}
		found, complete := c.reports.of(path, severityWarning)
		c.tell(path)
		for _, d := range found {
			lines = append(lines, q.service.describe(path, d))
		}
		switch {
		case len(found) > 0 || !slices.Contains(wanted, path):
		case complete:
			lines = append(lines, q.service.show(path)+": clean")
		default:
			lines = append(lines, q.service.unknown(c, path))
		}
	}
	if q.Path == "" {
		lines = append(lines, "Other files are unknown; give a path to check one.")
	}
	return lines, nil
}

func (q *query) symbols(ctx context.Context) ([]string, error) {
	found, err := q.findSymbols(ctx)
	var lines []string
	for _, s := range found {
		at := s.Location
		if strings.Contains(strings.ToLower(s.Name), strings.ToLower(q.Symbol)) {
			lines = append(lines, fmt.Sprintf("%s:%d: %s", q.service.show(at.URI.path()), at.Range.Start.Line+1,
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
	var found oneOrMany[location]
	err = q.client.conn.Call(ctx, "textDocument/"+q.Action, params, &found)
	slices.SortFunc(found, func(a, b location) int {
		return cmp.Or(cmp.Compare(a.URI, b.URI), a.Range.Start.compare(b.Range.Start))
	})
	var lines, source []string
	for i, at := range found {
		path, line := at.URI.path(), at.Range.Start.Line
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
