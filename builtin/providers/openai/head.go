package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	sdk "github.com/sashabaranov/go-openai"

	"indus/engine/contract"
	"indus/engine/wire"
)

// head is all of a request but its messages.
type head struct {
	tools    []contract.ToolSpec
	settings wire.Fields
	json     json.RawMessage // nil until go-openai has encoded it
}

// headOf takes the JSON from the request before if it can, as encoding tools is most of a short request's cost.
func (p *provider) headOf(request contract.Request) head {
	next := head{tools: request.Tools, settings: p.settings(request)}
	sameValue := func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }
	if last := p.lastHead.Load(); last != nil && slices.EqualFunc(last.tools, next.tools, contract.ToolSpec.Equal) && maps.EqualFunc(last.settings, next.settings, sameValue) {
		return *last
	}
	return next
}

// outline is the part of a request that go-openai can say. The model is left for
// settings, because go-openai refuses some requests by the model's name alone.
func (p *provider) outline(h head) sdk.ChatCompletionRequest {
	var outline sdk.ChatCompletionRequest
	if !p.Block.Quirks.NoStreamOptions {
		outline.StreamOptions = &sdk.StreamOptions{IncludeUsage: true}
	}
	if h.json != nil {
		return outline
	}
	for _, tool := range h.tools {
		function := &sdk.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema}
		outline.Tools = append(outline.Tools, sdk.Tool{Type: sdk.ToolTypeFunction, Function: function})
	}
	return outline
}

func (p *provider) settings(request contract.Request) wire.Fields {
	quirks := p.Block.Quirks
	fields := wire.Fields{"model": wire.Encode(request.Model.ID), "messages": nil}
	if request.Temperature != nil {
		fields["temperature"] = wire.Encode(*request.Temperature)
	}
	if request.Model.MaxOutput > 0 {
		fields[cmp.Or(quirks.MaxTokensField, "max_tokens")] = wire.Encode(request.Model.MaxOutput)
	}
	if request.Thinking != "" {
		fields.Set(cmp.Or(quirks.ThinkingField, "reasoning_effort"), wire.Encode(wire.Effort(request.Thinking)))
	}
	return fields
}
