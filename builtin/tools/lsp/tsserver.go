package lsp

import (
	"context"
	"errors"
	"slices"

	"indus/engine/link/lspwire"
)

// tsserverCommand is how typescript-language-server passes a request on to TypeScript's own server.
const tsserverCommand = "typescript.tsserverRequest"

type (
	tsserverParams struct {
		Command   string `json:"command"`
		Arguments [2]any `json:"arguments"` // the request's name, and its tsserverFile
	}
	tsserverFile struct {
		File lspwire.URI `json:"file,omitempty"`
	}
	// tsserverAnswer counts lines and offsets from one.
	tsserverAnswer struct {
		Type    string
		Success bool
		Body    []struct {
			Start    struct{ Line, Offset int }
			Text     string
			Category string
		}
	}
)

func (c *client) tsserverDiagnostics(ctx context.Context, path string) ([]lspwire.Diagnostic, error) {
	var found []lspwire.Diagnostic
	for _, request := range []string{"syntacticDiagnosticsSync", "semanticDiagnosticsSync"} {
		var answer tsserverAnswer
		params := tsserverParams{tsserverCommand, [2]any{request, tsserverFile{lspwire.URIOf(path)}}}
		if err := c.conn.Call(ctx, "workspace/executeCommand", params, &answer); err != nil {
			return nil, err
		}
		if answer.Type == "noServer" { // tsserver was killed, as for want of memory, and the server goes on without it
			c.tsserverEnded.Store(true)
			_ = c.Close()
		}
		if !answer.Success {
			return nil, errors.New("tsserver gave no answer")
		}
		for _, d := range answer.Body {
			if rank := slices.Index([]string{"error", "warning"}, d.Category); rank >= 0 {
				start := lspwire.Position{Line: d.Start.Line - 1, Character: d.Start.Offset - 1}
				found = append(found, lspwire.Diagnostic{Range: lspwire.Range{Start: start, End: start}, Severity: lspwire.SeverityError + rank, Message: d.Text})
			}
		}
	}
	return found, nil
}

// reloadProjects has tsserver read the disk again.
func (c *client) reloadProjects(ctx context.Context) error {
	params := tsserverParams{tsserverCommand, [2]any{"reloadProjects", tsserverFile{}}}
	_, err := c.conn.DispatchCall(ctx, "workspace/executeCommand", params) // later requests queue behind it
	return err
}
