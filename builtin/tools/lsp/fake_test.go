package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/sourcegraph/jsonrpc2"
	"go.uber.org/goleak"

	"indus/engine/link/lspwire"
	"indus/engine/process"
)

// TestMain makes the test binary a server when it is started as one.
func TestMain(m *testing.M) {
	process.Reexec()
	manner := os.Getenv("FAKE_LSP")
	if manner == "" {
		goleak.VerifyTestMain(m)
	}
	fmt.Print("Now using node v20\n")
	stdio := struct {
		io.Reader
		io.WriteCloser
	}{os.Stdin, os.Stdout}
	stream := jsonrpc2.NewBufferedStream(stdio, jsonrpc2.VSCodeObjectCodec{})
	server := &fakeServer{manner: manner}
	<-jsonrpc2.NewConn(context.Background(), stream, jsonrpc2.HandlerWithError(server.handle).SuppressErrClosed()).DisconnectNotify()
}

// fakeServer reports each line that starts with "bad" as an error. Other words in a file
// change its ways: with "late" it keeps its report back until the next file is opened,
// with "mute" it makes none, with "busy" it begins endless work, and with "crash" it does.
type fakeServer struct {
	manner string // numbered, unnumbered or pull
	held   *lspwire.Publication
	last   []lspwire.Diagnostic
}

func (s *fakeServer) handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	var params documentParams
	if err := json.Unmarshal(*request.Params, &params); err != nil {
		return nil, err
	}
	publish := func(p *lspwire.Publication) {
		if s.manner != "pull" {
			_ = conn.Notify(ctx, "textDocument/publishDiagnostics", p)
		}
	}
	file := params.TextDocument
	switch request.Method {
	case "initialize":
		return json.RawMessage(fmt.Sprintf(`{"capabilities":{%s}}`, map[string]string{"pull": `"diagnosticProvider":{}`}[s.manner])), nil
	case "textDocument/diagnostic":
		return struct{ Items []lspwire.Diagnostic }{s.last}, nil
	case "textDocument/hover":
		return json.RawMessage(fmt.Sprintf(`{"contents":["%d",{"value":"%d"}]}`, params.Position.Line, params.Position.Character)), nil
	case "textDocument/didClose":
		publish(&lspwire.Publication{URI: file.URI})
	case "textDocument/didOpen":
		report := s.check(file)
		if s.held != nil {
			publish(s.held)
			s.held = nil
		}
		switch text := *file.Text; {
		case strings.Contains(text, "crash"):
			fmt.Fprint(os.Stderr, "out of memory")
			os.Exit(9)
		case strings.Contains(text, "late"):
			s.held = report
		case strings.Contains(text, "busy"):
			_ = conn.Notify(ctx, "$/progress", json.RawMessage(`{"token":1,"value":{"kind":"begin","title":"Checking"}}`))
			publish(report)
		case !strings.Contains(text, "mute"):
			publish(report)
		}
	}
	return nil, nil
}

func (s *fakeServer) check(file textDocument) *lspwire.Publication {
	s.last = []lspwire.Diagnostic{}
	for number, line := range strings.Split(*file.Text, "\n") {
		if strings.HasPrefix(line, "bad") {
			s.last = append(s.last, lspwire.Diagnostic{Range: lspwire.Range{Start: lspwire.Position{Line: number}}, Message: line})
		}
	}
	report := &lspwire.Publication{URI: file.URI, Diagnostics: s.last}
	if s.manner == "numbered" {
		report.Version = &file.Version
	}
	return report
}
