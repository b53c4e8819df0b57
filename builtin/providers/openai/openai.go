// Package openai speaks Chat Completions, the format of most servers, through go-openai.
package openai

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"sync/atomic"

	sdk "github.com/sashabaranov/go-openai"

	"indus/engine/contract"
	"indus/engine/models/wire"
)

const format = "openai"

type provider struct {
	doer
	// Only this method is kept of go-openai's client. Holding the client would link all its others, half a megabyte of them.
	startStream func(context.Context, sdk.ChatCompletionRequest) (*sdk.ChatCompletionStream, error)
}

// New returns a provider for api = "openai".
func New(endpoint contract.Endpoint) contract.Provider {
	client := doer{wire.NewClient(endpoint), new(atomic.Pointer[writtenTools])}
	config := sdk.DefaultConfig("")
	config.BaseURL = "" // the address and the key can change from one request to the next, so the doer adds them
	config.HTTPClient = client
	return &provider{client, sdk.NewClientWithConfig(config).CreateChatCompletionStream}
}

func (p *provider) Stream(ctx context.Context, request contract.Request, emit contract.Emit) (contract.Reply, error) {
	reply := &reply{Draft: wire.NewDraft(emit)}
	exchange := p.exchangeFor(request)
	stream, err := p.startStream(context.WithValue(ctx, exchangeKey{}, exchange), exchange.chat)
	if err == nil {
		defer stream.Close()
		err = exchange.response.FillFrom(exchange.chunks(stream), reply.Draft, reply.take)
		reply.Ended = reply.Ended || exchange.done
	}
	reply.keep()
	return reply.Finish(ctx, err)
}

// chunks passes the response's events through go-openai, and yields them undecoded, since servers send more than its types hold.
// It is given each as one "data:" line: it knows no other framing, gives up after many keep-alives, and takes a cut stream for a whole one.
func (e *exchange) chunks(stream *sdk.ChatCompletionStream) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for event, err := range e.response.Events() {
			if err == nil {
				e.writeLine(event)
				event, err = stream.RecvRaw()
				e.done = errors.Is(err, io.EOF)
			}
			if e.done || !yield(event, err) || err != nil {
				return
			}
		}
	}
}

func (e *exchange) writeLine(event []byte) {
	e.lines.WriteString("data: ")
	// go-openai keeps only a part of an event that opens just so, and takes "error":null for the stream's end.
	if bytes.HasPrefix(event, []byte(`{"error":`)) {
		e.lines.WriteString("{ ")
		event = event[1:]
	}
	if bytes.ContainsRune(event, '\n') {
		event = bytes.ReplaceAll(event, []byte("\n"), []byte("\t")) // which means the same to JSON
	}
	e.lines.Write(event)
	e.lines.WriteByte('\n')
}
