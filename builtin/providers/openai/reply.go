package openai

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	sdk "github.com/sashabaranov/go-openai"

	"indus/engine/contract"
	"indus/engine/models/wire"
)

// chunk is one event of a stream, or a whole reply. It is more tolerant than go-openai's.
type chunk struct {
	Choices []struct {
		Delta        delta            `json:"delta"`
		Message      *delta           `json:"message"`
		FinishReason sdk.FinishReason `json:"finish_reason"`
		Usage        *usage           `json:"usage"` // where Moonshot has it
		Error        json.RawMessage  `json:"error"`
	} `json:"choices"`
	Usage *usage `json:"usage"`
	Groq  struct {
		Usage *usage `json:"usage"`
		Error string `json:"error"` // why the stream stopped early
	} `json:"x_groq"`
	Error json.RawMessage `json:"error"`
}

type delta struct {
	Content          json.RawMessage `json:"content"` // a string, or a list of parts
	Refusal          string          `json:"refusal"`
	ReasoningContent string          `json:"reasoning_content"`
	Reasoning        string          `json:"reasoning"`
	ReasoningDetails []wire.Fields   `json:"reasoning_details"`
	ToolCalls        []wire.Fields   `json:"tool_calls"`
	Annotations      []struct {
		Citation contract.Source `json:"url_citation"`
	} `json:"annotations"`
}

type usage struct {
	Prompt     int             `json:"prompt_tokens"`
	Completion int             `json:"completion_tokens"`
	Total      int             `json:"total_tokens"`
	Cost       json.RawMessage `json:"cost"` // dollars at OpenRouter; others have an object here
	CacheHits  int             `json:"prompt_cache_hit_tokens"`
	Details    struct {
		Cached  int `json:"cached_tokens"`
		Written int `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	ServerUse struct {
		Searches int `json:"web_search_requests"`
	} `json:"server_tool_use_details"`
	OwnKey      bool `json:"is_byok"` // OpenRouter used the user's key to a vendor, so Cost is only its fee
	CostDetails struct {
		Upstream json.RawMessage `json:"upstream_inference_cost"`
	} `json:"cost_details"`
}

// charged returns the dollars that the request cost, or zero if the server does not say.
func (u *usage) charged() float64 {
	own := dollars(u.Cost)
	if !u.OwnKey {
		return own
	}
	if upstream := dollars(u.CostDetails.Upstream); upstream > 0 {
		return own + upstream
	}
	return 0
}

func dollars(raw json.RawMessage) float64 {
	if amount, err := strconv.ParseFloat(string(raw), 64); err == nil && amount > 0 {
		return amount
	}
	return 0
}

func (u *usage) counted() contract.Usage {
	read := cmp.Or(u.Details.Cached, u.CacheHits)
	return contract.Usage{
		Input:      max(u.Prompt-read-u.Details.Written, 0),
		Output:     max(u.Completion, u.Total-u.Prompt), // some count reasoning in the total alone
		CacheRead:  read,
		CacheWrite: u.Details.Written,
	}
}

// The fields that reasoning comes in.
const (
	inReasoningContent = "reasoning_content"
	inReasoning        = "reasoning"
	inContent          = "content" // as a part of its own
)

// thoughtForm is how a thought came, which is how it goes back. It is stored in sessions.
type thoughtForm struct {
	Details   json.RawMessage `json:"details,omitempty"`
	Field     string          `json:"field"` // or the tag that opened it
	Signature string          `json:"signature,omitempty"`
}

// reply gathers chunks into at most one thought and one text, and the calls.
type reply struct {
	*wire.Draft
	text, thought *wire.Piece
	form          thoughtForm
	tags          tags
	details       []wire.Fields
	calls         []*call
	chunk         chunk // reused, to spare an allocation for each
}

// take reads past the finish reason, since the usage comes after it.
func (r *reply) take(data []byte) (more bool, err error) {
	clear(r.chunk.Choices)
	r.chunk = chunk{Choices: r.chunk.Choices[:0]}
	if err := wire.Decode(data, &r.chunk); err != nil {
		return false, err
	}
	r.count(cmp.Or(r.chunk.Usage, r.chunk.Groq.Usage)) // a failure is paid for too
	if wire.Present(r.chunk.Error) {
		return false, wire.Classify(0, nil, data)
	}
	if reason := r.chunk.Groq.Error; reason != "" {
		return false, wire.Classify(0, nil, wire.Encode(reason))
	}
	if len(r.chunk.Choices) == 0 {
		return true, nil
	}
	choice := &r.chunk.Choices[0]
	if r.chunk.Usage == nil {
		r.count(choice.Usage)
	}
	if wire.Present(choice.Error) {
		return false, wire.Classify(0, nil, choice.Error)
	}
	switch choice.FinishReason {
	case "error", "abort", "network_error", "insufficient_system_resource":
		return false, wire.Transient("the server gave up on the reply (%s)", choice.FinishReason)
	case sdk.FinishReasonLength, "model_length", "model_context_window_exceeded":
		r.Truncated = true
	case sdk.FinishReasonContentFilter, "refusal", "sensitive":
		r.Refusal = cmp.Or(r.Refusal, string(choice.FinishReason))
	}
	r.Ended = r.Ended || choice.FinishReason != ""
	if choice.Message != nil && choice.Delta.Content == nil && r.text == nil && r.tags == (tags{}) && r.calls == nil { // a whole reply, and no echo of a streamed one
		r.Ended = true
		return true, r.add(choice.Message)
	}
	return true, r.add(&choice.Delta)
}

func (r *reply) count(latest *usage) {
	if latest != nil {
		r.Usage, r.Searches = latest.counted(), latest.ServerUse.Searches
		r.CostUSD = cmp.Or(latest.charged(), r.CostUSD)
	}
}

func (r *reply) add(delta *delta) error {
	if delta.ReasoningContent != "" {
		r.think(inReasoningContent, delta.ReasoningContent)
	} else if delta.Reasoning != "" {
		r.think(inReasoning, delta.Reasoning)
	}
	for _, detail := range delta.ReasoningDetails {
		r.think("", "")
		r.addDetail(detail)
	}
	if err := r.addContent(delta.Content); err != nil {
		return err
	}
	for _, annotation := range delta.Annotations {
		r.Cite(annotation.Citation)
	}
	r.Refusal += delta.Refusal
	r.Hold(len(delta.Refusal))
	for _, fragment := range delta.ToolCalls {
		if err := r.addCall(fragment); err != nil {
			return err
		}
	}
	return nil
}

func (r *reply) addContent(raw json.RawMessage) error {
	if !wire.Present(raw) || raw[0] != '[' {
		r.addText(wire.String(raw))
		return nil
	}
	var parts []struct {
		Text      string `json:"text"`
		Signature string `json:"signature"`
		Thinking  []struct {
			Text string `json:"text"`
		} `json:"thinking"`
	}
	err := wire.Decode(raw, &parts)
	for _, part := range parts {
		for _, thought := range part.Thinking {
			r.think(inContent, thought.Text)
		}
		r.form.Signature = cmp.Or(part.Signature, r.form.Signature)
		r.addText(part.Text)
	}
	return err
}

func (r *reply) say(text string) {
	if text != "" && r.text == nil {
		r.text = r.Begin(contract.PartText)
	}
	r.Write(r.text, text)
}

func (r *reply) think(field, text string) {
	if r.thought == nil {
		r.thought = r.Begin(contract.PartThinking)
	}
	r.form.Field = cmp.Or(r.form.Field, field)
	r.Write(r.thought, text)
}

// addDetail rejoins a reasoning block that came in fragments, since its signature is for the whole.
func (r *reply) addDetail(fragment wire.Fields) {
	var last wire.Fields
	if len(r.details) > 0 {
		last = r.details[len(r.details)-1]
	}
	same := func(name string) bool { return slices.Equal(last[name], fragment[name]) }
	if last == nil || !same("type") || !same("index") || wire.Present(fragment["data"]) {
		last = wire.Fields{}
		r.details = append(r.details, last)
		r.HoldField("", nil)
	}
	for name, value := range fragment {
		old := last[name]
		if (name == "text" || name == "summary") && isString(old) && isString(value) {
			last[name] = append(old[:len(old)-1], value[1:]...)
			r.Hold(len(last[name]) - len(old))
		} else if old == nil || wire.String(value) != "" {
			r.set(last, name, value)
		}
	}
}

// set keeps a field. Servers repeat some in every chunk, so only what is new counts as held.
func (r *reply) set(fields wire.Fields, name string, value json.RawMessage) {
	if old, had := fields[name]; had {
		r.Hold(len(value) - len(old))
	} else {
		r.HoldField(name, value)
	}
	fields[name] = slices.Clone(value)
}

func isString(raw json.RawMessage) bool { return len(raw) > 0 && raw[0] == '"' }

// keep puts with each piece what the model must be given back.
func (r *reply) keep() {
	r.endText()
	if r.details != nil {
		r.form.Details = wire.Encode(r.details)
	}
	if r.thought != nil {
		r.thought.Opaque = wire.Keep(format, wire.Encode(&r.form))
	}
	for _, call := range r.calls {
		call.Opaque = call.fields.Keep(format, "index", "id", "type", "function")
	}
}
