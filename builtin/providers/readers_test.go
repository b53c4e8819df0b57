package providers_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Each reader retells a request in the same few kinds of line. What its vendor
// would refuse becomes a line that begins with "REFUSED".

// retelling collects the lines, and checks that calls and results pair up.
type retelling struct {
	lines []string
	open  []string // ids of the calls that wait for a result
	used  []string
}

func (r *retelling) add(format string, args ...any) {
	r.lines = append(r.lines, fmt.Sprintf(format, args...))
}

func (r *retelling) require(holds bool, what string) {
	if !holds {
		r.add("REFUSED: %s", what)
	}
}

func (r *retelling) decode(body []byte, into any) {
	r.require(json.Unmarshal(body, into) == nil, "not the expected JSON")
}

func (r *retelling) call(id, tool, args string) {
	r.require(regexp.MustCompile(`^[\w-]{1,40}$`).MatchString(id), "call id "+id)
	r.require(!slices.Contains(r.used, id), "repeated id "+id)
	r.require(json.Valid([]byte(args)) && args[0] == '{', "arguments "+args)
	r.open, r.used = append(r.open, id), append(r.used, id)
	r.add("call %s %s", tool, args)
}

func (r *retelling) result(id, output string) {
	r.require(len(r.open) > 0 && r.open[0] == id, "result for "+id)
	r.open = r.open[min(1, len(r.open)):]
	r.add("result %s", output)
}

// content retells a string, or a list of text and image parts.
func (r *retelling) content(raw json.RawMessage, text func(string)) {
	var parts []struct{ Type, Text string }
	if json.Unmarshal(raw, &parts) != nil {
		var plain string
		r.decode(raw, &plain)
		text(plain)
	}
	for _, part := range parts {
		if strings.Contains(part.Type, "image") {
			r.add("image")
		} else {
			r.require(strings.TrimSpace(part.Text) != "", "blank text")
			text(part.Text)
		}
	}
}

func (r *retelling) saying(role string) func(string) {
	return func(text string) {
		if text != "" {
			r.add("%s %s", role, text)
		}
	}
}

func (r *retelling) done() []string {
	r.require(len(r.open) == 0, "a call has no result")
	return r.lines
}

func readChat(body []byte) []string {
	var r retelling
	var request struct {
		Tools    []struct{ Function struct{ Name string } }
		Messages []struct {
			Role    string
			Content json.RawMessage
			CallID  string `json:"tool_call_id"`
			Calls   []struct {
				ID       string
				Function struct{ Name, Arguments string }
			} `json:"tool_calls"`
		}
	}
	r.decode(body, &request)
	for _, tool := range request.Tools {
		r.add("tool %s", tool.Function.Name)
	}
	for _, message := range request.Messages {
		if message.Role == "tool" {
			r.content(message.Content, func(text string) { r.result(message.CallID, text) })
			continue
		}
		r.require(string(message.Content) != `""` || message.Calls != nil, "empty message")
		r.content(message.Content, r.saying(message.Role))
		for _, call := range message.Calls {
			r.call(call.ID, call.Function.Name, call.Function.Arguments)
		}
	}
	return r.done()
}

func readResponses(body []byte) []string {
	var r retelling
	var request struct {
		Instructions string
		Store        *bool
		Tools        []struct{ Name string }
		Input        []struct {
			Type, Role, Name, Arguments string
			CallID                      string `json:"call_id"`
			Content, Output             json.RawMessage
		}
	}
	r.decode(body, &request)
	r.require(request.Store != nil && !*request.Store, "stored on the server")
	for _, tool := range request.Tools {
		r.add("tool %s", tool.Name)
	}
	r.saying("system")(request.Instructions)
	for i, item := range request.Input {
		switch item.Type {
		case "message":
			r.content(item.Content, r.saying(item.Role))
		case "function_call":
			r.call(item.CallID, item.Name, item.Arguments)
		case "function_call_output":
			r.content(item.Output, func(text string) { r.result(item.CallID, text) })
		default:
			r.require(item.Type == "reasoning" && i+1 < len(request.Input) && request.Input[i+1].Role != "user", "stray item")
		}
	}
	return r.done()
}

func readAnthropic(body []byte) []string {
	var r retelling
	var request struct {
		MaxTokens int `json:"max_tokens"`
		System    json.RawMessage
		Tools     []struct{ Name string }
		Messages  []struct {
			Role    string
			Content []json.RawMessage
		}
	}
	r.decode(body, &request)
	r.require(request.MaxTokens > 0, "no max_tokens")
	r.require(strings.Count(string(body), "cache_control") <= 4, "too many cache marks")
	for _, tool := range request.Tools {
		r.add("tool %s", tool.Name)
	}
	r.content(request.System, r.saying("system"))
	for _, message := range request.Messages {
		r.require(len(message.Content) > 0, "empty message")
		for _, raw := range message.Content {
			var block struct {
				Type, ID, Name string
				Signature      *string
				CallID         string `json:"tool_use_id"`
				Input, Content json.RawMessage
			}
			switch r.decode(raw, &block); block.Type {
			case "thinking":
				r.require(block.Signature != nil, "unsigned thinking")
			case "tool_use":
				r.call(block.ID, block.Name, string(block.Input))
			case "tool_result":
				r.content(block.Content, func(text string) { r.result(block.CallID, text) })
			default:
				r.content(json.RawMessage("["+string(raw)+"]"), r.saying(message.Role))
			}
		}
	}
	return r.done()
}

func readGemini(body []byte) []string {
	type part struct {
		Text, ThoughtSignature string
		InlineData             json.RawMessage
		FunctionCall           *struct {
			ID, Name string
			Args     json.RawMessage
		}
		FunctionResponse *struct {
			ID, Name string
			Response struct{ Output, Error string }
		}
	}
	type content struct {
		Role  string
		Parts []part
	}
	var r retelling
	var request struct {
		Tools             []struct{ FunctionDeclarations []struct{ Name string } }
		SystemInstruction content
		Contents          []content
	}
	r.decode(body, &request)
	for _, tool := range request.Tools {
		for _, declaration := range tool.FunctionDeclarations {
			r.add("tool %s", declaration.Name)
		}
	}
	var waiting []string // results answer calls in order, with the same name and id
	for _, message := range append([]content{request.SystemInstruction}, request.Contents...) {
		r.require(len(message.Parts) > 0, "empty message")
		for _, part := range message.Parts {
			switch call, response := part.FunctionCall, part.FunctionResponse; {
			case call != nil:
				r.require(len(waiting) > 0 || part.ThoughtSignature != "", "unsigned first call")
				r.require(call.ID == "" || !slices.Contains(waiting, call.Name+call.ID), "repeated id")
				waiting = append(waiting, call.Name+call.ID)
				r.add("call %s %s", call.Name, call.Args)
			case response != nil:
				r.require(len(waiting) > 0 && waiting[0] == response.Name+response.ID, "stray result")
				waiting = waiting[min(1, len(waiting)):]
				r.add("result %s", response.Response.Output+response.Response.Error)
			case part.InlineData != nil:
				r.add("image")
			default:
				r.saying(map[string]string{"": "system", "user": "user", "model": "assistant"}[message.Role])(part.Text)
			}
		}
	}
	r.open = waiting
	return r.done()
}
