package openai

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"sync/atomic"

	sdk "github.com/sashabaranov/go-openai"

	"indus/engine/contract"
	"indus/engine/models/wire"
)

// exchange is one request as go-openai is given it, with what that library cannot say of it or of its response.
type exchange struct {
	request contract.Request
	chat    sdk.ChatCompletionRequest // it leaves out the messages and tools that are cached
	tools   json.RawMessage           // as an earlier request wrote them, if one did
	cached  wire.CachedPrefix
	fields  wire.Fields // merged into the body
	amended []amendment // one for each of chat's messages

	response *wire.Stream
	lines    bytes.Buffer // the body that go-openai reads; see chunks
	done     bool         // the stream ended with its mark
}

// amendment is what is merged into a message.
type amendment struct {
	source int // which of the request's messages it comes from; -1 for the briefing
	fields wire.Fields
}

type exchangeKey struct{}

// doer is go-openai's HTTP client. It amends the body, sends it as every format does, returns
// a failure as a *contract.Fault, and hands back a response that go-openai can read whole.
type doer struct {
	*wire.Client
	lastTools *atomic.Pointer[writtenTools]
}

// writtenTools is a list of tools as go-openai wrote it. It seldom changes, and writing it again would add a few percent to each step.
type writtenTools struct {
	specs []contract.ToolSpec
	json  json.RawMessage
}

func (d doer) Do(outgoing *http.Request) (*http.Response, error) {
	e := outgoing.Context().Value(exchangeKey{}).(*exchange)
	body, err := d.amend(e, outgoing.Body)
	if err != nil {
		return nil, err
	}
	e.response, err = d.Send(outgoing.Context(), contract.Envelope{Path: outgoing.URL.Path, Model: e.request.Model.ID, Body: body})
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(&e.lines)}, nil
}

// amend adds the exchange's fields to go-openai's body, and the messages that an earlier request wrote.
func (d doer) amend(e *exchange, encoded io.Reader) ([]byte, error) {
	data, err := io.ReadAll(encoded)
	if err != nil {
		return nil, err
	}
	head := wire.Fields{}
	if err := wire.Decode(data, &head); err != nil {
		return nil, err
	}
	var messages []json.RawMessage
	if err := wire.Decode(head["messages"], &messages); err != nil {
		return nil, err
	}
	delete(head, "messages")
	if e.tools != nil {
		head["tools"] = e.tools
	} else if len(e.request.Tools) > 0 {
		d.lastTools.Store(&writtenTools{slices.Clone(e.request.Tools), head["tools"]})
	}
	head.Merge(e.fields)

	body := d.Body(e.request, wire.Encode(head), "messages")
	next := 0
	addFrom := func(source int, _ contract.Message) {
		for ; next < len(messages) && e.amended[next].source == source; next++ {
			body.Add(wire.Patch(messages[next], e.amended[next].fields), "")
		}
	}
	addFrom(-1, contract.Message{})
	return body.WriteMessagesAfter(e.cached, addFrom), nil
}
