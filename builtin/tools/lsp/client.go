package lsp

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"indus/dsl"
	"indus/engine/contract"
	"indus/engine/link/lspwire"
	"indus/engine/process/resident"
)

const startTimeout = time.Minute

// client is the connection to one process of a server.
type client struct {
	project
	pipe    *resident.Pipe
	conn    *jsonrpc2.Conn
	reports *reports
	// tsserver is set for a server that passes requests on to TypeScript's. Its own
	// reports have no version and come in parts, so they are not used.
	tsserver      atomic.Bool
	tsserverEnded atomic.Bool

	// turn is held by one use at a time, and guards the fields below it.
	turn      chan struct{}
	disk      map[string]stamp
	imports   map[string][]string // the words of each file's imports, as far as they have been read
	open      map[string]*document
	version   int
	undrained bool // a file has been closed since the server last caught up
}

// connect starts the first of a project's programs that works.
func connect(ctx context.Context, options contract.ServiceOptions, p project) (*client, error) {
	var failures []error
	for _, program := range programsOf(p, options) {
		c, err := start(ctx, options, p, program)
		if err == nil {
			return c, nil
		}
		failures = append(failures, err)
	}
	return nil, cmp.Or(errors.Join(failures...), errors.New("it is no longer installed"))
}

func start(ctx context.Context, options contract.ServiceOptions, p project, program dsl.Exec) (*client, error) {
	program.Dir = cmp.Or(program.Dir, p.root)
	pipe, err := resident.Open(options, program)
	if err != nil {
		return nil, err
	}
	c := &client{
		project: p,
		pipe:    pipe,
		reports: newReports(),
		turn:    make(chan struct{}, 1),
		imports: map[string][]string{},
		open:    map[string]*document{},
	}
	c.conn = jsonrpc2.NewConn(ctx, jsonrpc2.NewBufferedStream(pipe, codec{pipe: pipe}), c,
		jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	ctx, cancel := limit(ctx, startTimeout)
	defer cancel()
	if err := c.initialize(ctx); err != nil {
		defer c.Close()
		return nil, pipe.Explain(cmp.Or(context.Cause(ctx), err))
	}
	return c, nil
}

// codec passes over what comes before a message's header, such as the banner of a script that starts the server.
type codec struct {
	jsonrpc2.VSCodeObjectCodec
	pipe *resident.Pipe
}

func (c codec) ReadObject(stream *bufio.Reader, into any) error {
	const header = "Content-"
	for {
		next, err := stream.Peek(len(header))
		if err != nil {
			c.pipe.Stray(next)
			return err
		}
		if string(next) == header {
			return c.VSCodeObjectCodec.ReadObject(stream, into)
		}
		c.pipe.Stray(next[:1])
		_, _ = stream.Discard(1) // it is in the buffer
	}
}

func limit(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer within %s", timeout))
}

// halfOf returns a context that ends when half of the time left to ctx has passed. ctx has a deadline.
func halfOf(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, _ := ctx.Deadline()
	return context.WithTimeout(ctx, time.Until(deadline)/2)
}

func (c *client) initialize(ctx context.Context) (err error) {
	if c.disk, err = c.survey(ctx); err != nil {
		return err
	}
	var answer struct {
		Capabilities struct {
			DiagnosticProvider     *json.RawMessage
			ExecuteCommandProvider struct{ Commands []string }
		}
	}
	params := initializeParams{RootURI: lspwire.URIOf(c.root), Folders: c.folders(), Options: c.block.Options, Capabilities: json.RawMessage(capabilities)}
	if err := c.conn.Call(ctx, "initialize", params, &answer); err != nil {
		return err
	}
	c.tsserver.Store(slices.Contains(answer.Capabilities.ExecuteCommandProvider.Commands, tsserverCommand))
	if c.tsserver.Load() || answer.Capabilities.DiagnosticProvider != nil {
		c.reports.startPulling()
	}
	return c.conn.Notify(ctx, "initialized", struct{}{})
}

func (c *client) folders() []folder { return []folder{{lspwire.URIOf(c.root), filepath.Base(c.root)}} }

// Handle takes what the server sends of its own accord.
func (c *client) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	decode := func(into any) bool { return request.Params != nil && json.Unmarshal(*request.Params, into) == nil }
	var (
		published lspwire.Publication
		work      workDone
		asked     struct{ Items []struct{ Section string } }
		added     struct{ Registrations []registration }
	)
	switch method := request.Method; {
	case method == "textDocument/publishDiagnostics" && !c.tsserver.Load() && decode(&published):
		c.reports.publish(published)
	case method == "$/progress" && decode(&work):
		c.reports.progress(work)
	case request.Notif:
	case method == "client/registerCapability" && decode(&added):
		if slices.Contains(added.Registrations, registration{pullMethod}) {
			c.reports.startPulling()
		}
		_ = conn.Reply(ctx, request.ID, nil)
	case method == "workspace/configuration" && decode(&asked):
		settings := make([]json.RawMessage, len(asked.Items))
		for i, item := range asked.Items {
			settings[i] = section(c.block.Options, item.Section)
		}
		_ = conn.Reply(ctx, request.ID, settings)
	case method == "workspace/workspaceFolders":
		_ = conn.Reply(ctx, request.ID, c.folders())
	case method == "workspace/applyEdit":
		_ = conn.Reply(ctx, request.ID, json.RawMessage(`{"applied":false}`))
	default: // tokens and messages need only a nod
		_ = conn.Reply(ctx, request.ID, nil)
	}
}

// section returns the part of a block's options at a dotted path, or else all of them.
func section(options json.RawMessage, path string) json.RawMessage {
	part := options
	for key := range strings.SplitSeq(path, ".") {
		var object map[string]json.RawMessage
		if json.Unmarshal(part, &object) != nil || object[key] == nil {
			return options
		}
		part = object[key]
	}
	return part
}

func (c *client) alone(ctx context.Context, work func(*client) error) error {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := c.refresh(ctx); err != nil {
		return err
	}
	return work(c)
}

func (c *client) ended() bool {
	select {
	case <-c.conn.DisconnectNotify():
		return true
	default:
		return false
	}
}

func (c *client) Wait() error {
	<-c.conn.DisconnectNotify()
	if c.tsserverEnded.Load() {
		return c.pipe.Explain(errors.New("its tsserver has ended, and will be started again"))
	}
	return c.pipe.Explain(jsonrpc2.ErrClosed)
}

func (c *client) Close() error {
	_ = c.conn.Close() // the server may have hung up first
	return c.pipe.Close()
}
