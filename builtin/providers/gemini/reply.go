package gemini

import (
	"encoding/json"

	"indus/engine/contract"
	"indus/engine/wire"
)

// chunk is one event of a stream, or a whole reply.
type chunk struct {
	Candidates []struct {
		Content struct {
			Parts []json.RawMessage `json:"parts"`
		} `json:"content"`
		FinishReason string `json:"finishReason"`
	} `json:"candidates"`
	PromptFeedback struct {
		BlockReason string `json:"blockReason"`
	} `json:"promptFeedback"`
	Usage struct {
		Prompt     int `json:"promptTokenCount"`
		Cached     int `json:"cachedContentTokenCount"`
		Candidates int `json:"candidatesTokenCount"`
		Thoughts   int `json:"thoughtsTokenCount"`
	} `json:"usageMetadata"`
	Error json.RawMessage `json:"error"`
}

type reply struct {
	*wire.Draft
}

// take reads to the end of the body, since the format has no last event.
func (r *reply) take(data []byte) (more bool, err error) {
	var chunk chunk
	if err := wire.Decode(data, &chunk); err != nil {
		return false, err
	}
	if wire.Present(chunk.Error) {
		return false, wire.Classify(0, nil, data)
	}
	if usage := chunk.Usage; usage.Prompt > 0 {
		r.Usage = contract.Usage{Input: max(usage.Prompt-usage.Cached, 0), Output: usage.Candidates + usage.Thoughts, CacheRead: usage.Cached}
	}
	if reason := chunk.PromptFeedback.BlockReason; reason != "" {
		r.Ended, r.Refusal = true, reason
	}
	if len(chunk.Candidates) == 0 {
		return true, nil
	}
	for _, part := range chunk.Candidates[0].Content.Parts {
		if err := r.add(part); err != nil {
			return false, err
		}
	}
	return true, r.stop(chunk.Candidates[0].FinishReason)
}

func (r *reply) add(raw json.RawMessage) error {
	var part struct {
		Text             string        `json:"text"`
		Thought          bool          `json:"thought"`
		ThoughtSignature string        `json:"thoughtSignature"`
		FunctionCall     *functionCall `json:"functionCall"`
	}
	if err := wire.Decode(raw, &part); err != nil {
		return err
	}
	if call := part.FunctionCall; call != nil {
		var fields wire.Fields
		err := wire.Decode(raw, &fields)
		piece := r.Begin(contract.PartCall)
		piece.Tool, piece.WireID, piece.Opaque = call.Name, call.ID, fields.Keep(format, "functionCall")
		r.Write(piece, wire.String(call.Args))
		return err
	}

	kind := contract.PartText
	if part.Thought {
		kind = contract.PartThinking
	}
	// A signature may come on any chunk of a text, even an empty last one. It is for the whole.
	piece := r.Continue(kind)
	if part.ThoughtSignature != "" {
		if piece.Opaque != "" {
			piece = r.Begin(kind)
		}
		piece.Opaque = wire.Fields{"thoughtSignature": wire.Encode(part.ThoughtSignature)}.Keep(format)
	}
	r.Write(piece, part.Text)
	return nil
}

func (r *reply) stop(reason string) error {
	switch reason {
	case "", "FINISH_REASON_UNSPECIFIED":
		return nil
	case "STOP":
	case "MAX_TOKENS", "CONTINUATION":
		r.Truncated = true
	case "MALFORMED_FUNCTION_CALL", "MALFORMED_RESPONSE", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS", "OTHER":
		return wire.Transient("the server gave up on the reply (%s)", reason)
	default:
		r.Refusal = reason
	}
	r.Ended = true
	return nil
}
