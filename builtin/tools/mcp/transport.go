package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"indus/engine/process/resident"
)

// carrier is what a connection runs over: a program's pipes, or HTTP.
type carrier interface {
	connect(ctx context.Context, client *sdk.Client) (*sdk.ClientSession, error)
	// Explain releases the carrier, and adds what it knows to a failure.
	Explain(failure error) error
	// Quote adds what it knows to the failure of one call, and stays open.
	Quote(failure error) error
}

type connection struct {
	session *sdk.ClientSession
	carrier carrier
}

func (c *connection) Wait() error { return c.carrier.Explain(c.session.Wait()) }

func (c *connection) Close() error {
	// The session waits for its calls, and a program's end with the program.
	if program, ok := c.carrier.(program); ok {
		program.Close()
	}
	return c.session.Close()
}

func (s *server) open() (carrier, error) {
	if s.block.URL != "" {
		return newRemote(s)
	}
	pipe, err := resident.Open(s.options, s.block.Exec)
	return program{pipe}, err
}

type program struct{ *resident.Pipe }

func (p program) connect(ctx context.Context, client *sdk.Client) (*sdk.ClientSession, error) {
	lines := bufio.NewScanner(p)
	lines.Buffer(nil, sdk.DefaultMaxLineLength)
	return client.Connect(ctx, &sdk.IOTransport{Reader: &messages{Pipe: p.Pipe, lines: lines}, Writer: p}, nil)
}

// messages passes on the lines that are JSON-RPC. Many servers also print banners and logs there,
// and the SDK would end the connection at the first line that it cannot read.
type messages struct {
	*resident.Pipe
	lines   *bufio.Scanner
	pending bytes.Buffer
}

func (m *messages) Read(into []byte) (int, error) {
	for m.pending.Len() == 0 {
		if !m.lines.Scan() {
			if errors.Is(m.lines.Err(), bufio.ErrTooLong) {
				return 0, fmt.Errorf("it sent a message of over %d MiB", sdk.DefaultMaxLineLength>>20)
			}
			return 0, cmp.Or(m.lines.Err(), io.EOF)
		}
		line := bytes.TrimSpace(bytes.TrimPrefix(m.lines.Bytes(), []byte("\uFEFF")))
		if _, err := jsonrpc.DecodeMessage(line); err == nil && json.Valid(line) {
			m.pending.Write(line)
			m.pending.WriteByte('\n')
		} else {
			m.Stray(fmt.Appendln(nil, string(line)))
		}
	}
	return m.pending.Read(into)
}
