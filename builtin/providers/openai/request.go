package openai

import (
	"cmp"
	"slices"

	sdk "github.com/sashabaranov/go-openai"

	"indus/engine/contract"
	"indus/engine/models/wire"
)

func (p *provider) exchangeFor(request contract.Request) *exchange {
	quirks := p.Block.Quirks
	// The model is named in an amendment, since go-openai refuses requests by that name alone, whoever serves it.
	e := &exchange{request: request, fields: wire.Fields{"model": wire.Encode(request.Model.ID)}}
	if !quirks.NoStreamOptions {
		e.chat.StreamOptions = &sdk.StreamOptions{IncludeUsage: true}
	}
	if request.Temperature != nil { // go-openai would drop a zero
		e.fields["temperature"] = wire.Encode(*request.Temperature)
	}

	switch limit := request.Model.MaxOutput; {
	case quirks.MaxTokensField == "":
		e.chat.MaxTokens = limit //nolint:staticcheck // most servers know no other field
	case quirks.MaxTokensField == "max_completion_tokens":
		e.chat.MaxCompletionTokens = limit
	case limit > 0:
		e.fields[quirks.MaxTokensField] = wire.Encode(limit)
	}

	switch {
	case request.Thinking == "off" && wire.Present(quirks.ThinkingOff):
		_ = wire.Decode(quirks.ThinkingOff, &e.fields) // the compiler has made sure that it is an object
	case quirks.ThinkingField == "":
		e.chat.ReasoningEffort = wire.Effort(request.Thinking)
	case request.Thinking != "":
		e.fields.Set(quirks.ThinkingField, wire.Encode(wire.Effort(request.Thinking)))
	}

	if last := p.lastTools.Load(); last != nil && slices.EqualFunc(last.specs, request.Tools, contract.ToolSpec.Equal) {
		e.tools = last.json
	} else {
		e.chat.Tools = functions(request.Tools)
	}
	// Many servers of this format hold every token to the schema, so that no tool could be called.
	if output := request.Output; output != nil && (len(request.Tools) == 0 || output.Due) {
		if schema := wire.ForOutput(output.Schema); schema.Object {
			e.chat.ResponseFormat = &sdk.ChatCompletionResponseFormat{
				Type:       sdk.ChatCompletionResponseFormatTypeJSONSchema,
				JSONSchema: &sdk.ChatCompletionResponseFormatJSONSchema{Name: wire.OutputName, Schema: schema.JSON, Strict: schema.Strict},
			}
		}
	}

	e.cached = p.CachedPrefix(request, request.System == "")
	writer := messageWriter{exchange: e, ids: p.CallIDs(request), alwaysReasoning: quirks.AlwaysReasoning, source: -1}
	marks := quirks.CacheMarks && request.Session != ""
	if request.System != "" {
		writer.addText(sdk.ChatCompletionMessage{Role: cmp.Or(quirks.SystemRole, sdk.ChatMessageRoleSystem), Content: request.System}, marks)
	}
	for at := e.cached.Count; at < len(request.Messages); at++ {
		writer.source = at
		writer.addMessage(request.Messages[at], marks && at == len(request.Messages)-1)
	}
	return e
}

func functions(specs []contract.ToolSpec) []sdk.Tool {
	var tools []sdk.Tool
	for _, spec := range specs {
		function := &sdk.FunctionDefinition{Name: spec.Name, Description: spec.Description, Parameters: spec.Schema}
		tools = append(tools, sdk.Tool{Type: sdk.ToolTypeFunction, Function: function})
	}
	return tools
}
