package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"indus/engine/contract"
	"indus/engine/models/schemas"
)

// tool is one of a server's tools.
type tool struct {
	server      *server
	name        string // as the server knows it
	description string
	schema      json.RawMessage
	validator   func() *jsonschema.Resolved
	run         runner
}

type runner func(call *call, session *sdk.ClientSession, args json.RawMessage) (contract.Output, error)

func newTool(s *server, declared *sdk.Tool) *tool {
	run := func(call *call, session *sdk.ClientSession, args json.RawMessage) (contract.Output, error) {
		params := &sdk.CallToolParams{Name: declared.Name, Arguments: args}
		params.SetProgressToken(call.token)
		result, err := session.CallTool(call.ctx, params)
		if err != nil {
			return contract.Output{}, err
		}
		return outputOf(result), nil
	}
	schema, _ := declared.InputSchema.(map[string]any)
	return makeTool(s, declared.Name, cmp.Or(declared.Description, declared.Title), plainSchema(schema), run)
}

func makeTool(s *server, name, description string, schema json.RawMessage, run runner) *tool {
	validator := sync.OnceValue(func() *jsonschema.Resolved {
		var parsed jsonschema.Schema
		if json.Unmarshal(schema, &parsed) != nil {
			return nil
		}
		resolved, _ := schemas.Resolve(&parsed) // where we cannot read a schema, the server is the judge
		return resolved
	})
	return &tool{server: s, name: name, description: description, schema: schema, validator: validator, run: run}
}

// plainSchema encodes a schema with the two keys that providers insist on, and its keys in order.
func plainSchema(declared map[string]any) json.RawMessage {
	schema := map[string]any{"type": "object", "properties": struct{}{}}
	for key, value := range declared {
		if value != nil && key != "$schema" {
			schema[key] = value
		}
	}
	encoded, _ := json.Marshal(schema) // it was decoded from JSON
	return encoded
}

// Coerce implements contract.Coercer.
func (t *tool) Coerce(args json.RawMessage) json.RawMessage {
	validator := t.validator()
	if validator == nil {
		return args
	}
	root := validator.Schema()
	return coercion{root}.apply(args, root)
}

func (t *tool) Reach(use *contract.Use) (contract.Reach, error) {
	var args map[string]any
	if err := json.Unmarshal(use.Args, &args); err != nil {
		return contract.Reach{}, fmt.Errorf("the arguments must be a JSON object: %w", err)
	}
	if validator := t.validator(); validator != nil {
		if err := validator.Validate(args); err != nil {
			return contract.Reach{}, fmt.Errorf("the arguments do not fit the tool's schema: %w", err)
		}
	}
	if t.server.block.URL != "" {
		return contract.Reach{}, nil
	}
	return contract.Reach{Paths: t.server.pathsIn(use.Args)}, nil
}

func (t *tool) Run(ctx context.Context, use *contract.Use) (contract.Output, error) {
	return t.server.send(ctx, use.Caller, func(call *call, session *sdk.ClientSession) (contract.Output, error) {
		return t.run(call, session, use.Args)
	})
}
