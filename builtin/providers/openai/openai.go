// Package openai speaks Chat Completions, the format of most servers.
package openai

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"net/http"

	sdk "github.com/sashabaranov/go-openai"

	"indus/engine/contract"
	"indus/engine/wire"
)

const format = "openai"

type provider struct {
	*wire.Client
}

// New returns a provider for api = "openai".
func New(endpoint contract.Endpoint) contract.Provider { return provider{wire.NewClient(endpoint)} }

func (p provider) Stream(ctx context.Context, request contract.Request, emit contract.Emit) (contract.Reply, error) {
	reply := &reply{Draft: wire.NewDraft(emit)}
	err := p.converse(ctx, request, reply)
	reply.keep()
	return reply.Finish(ctx, err)
}

func (p provider) converse(ctx context.Context, request contract.Request, reply *reply) error {
	exchange := &exchange{provider: p, request: request}
	config := sdk.DefaultConfig("")
	config.BaseURL, config.HTTPClient = "", exchange
	stream, err := sdk.NewClientWithConfig(config).CreateChatCompletionStream(ctx, p.outline(request))
	if err != nil {
		return err
	}
	defer stream.Close()
	for {
		chunk, err := stream.RecvRaw()
		if errors.Is(err, io.EOF) {
			reply.Ended = reply.Ended || exchange.done
			exchange.stream.Drain()
			return nil
		}
		if err == nil {
			err = reply.take(chunk)
		}
		if err != nil {
			return err
		}
	}
}

// exchange carries one request of go-openai's. On the way out it completes the
// body; on the way back it hands on clean data lines only, since go-openai gives
// up after many keep-alives, and cannot tell a cut stream from a whole one.
type exchange struct {
	provider
	request contract.Request

	stream *wire.Stream
	next   func() ([]byte, error, bool)
	stop   func()
	line   bytes.Buffer
	done   bool // the end mark came
}

func (e *exchange) Do(outgoing *http.Request) (*http.Response, error) {
	outline, err := io.ReadAll(outgoing.Body)
	if err != nil {
		return nil, err
	}
	e.stream, err = e.Post(outgoing.Context(), e.URL(outgoing.URL.Path), e.body(e.request, outline), wire.Bearer)
	if err != nil {
		return nil, err
	}
	e.next, e.stop = iter.Pull2(wire.Events(e.stream))
	return &http.Response{StatusCode: http.StatusOK, Body: e}, nil
}

func (e *exchange) Read(p []byte) (int, error) {
	if e.line.Len() == 0 {
		event, err, more := e.next()
		if err != nil {
			return 0, err
		}
		if e.done = string(event) == "[DONE]"; e.done || !more {
			return 0, io.EOF
		}
		e.line.WriteString("data:")
		if rest, found := bytes.CutPrefix(event, []byte(`{"error"`)); found {
			e.line.WriteString(`{ "error"`) // or go-openai would take it, and drop its details
			event = rest
		}
		for piece := range bytes.SplitSeq(event, []byte("\n")) {
			e.line.Write(piece)
		}
		e.line.WriteByte('\n')
	}
	return e.line.Read(p)
}

func (e *exchange) Close() error {
	e.stop()
	return e.stream.Close()
}
