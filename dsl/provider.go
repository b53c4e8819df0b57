package dsl

import (
	"encoding/json"
	"time"
)

// Provider is a server of models.
type Provider struct {
	Block
	API          string
	BaseURL      string
	APIKey       Late
	KeyEnv       []string // written as one name or a list
	Headers      Late
	ExtraBody    json.RawMessage
	Retries      int
	IdleTimeout  time.Duration
	DefaultModel string // taken when no model is configured
	Priority     int    // the highest usable provider supplies that default
	Discover     bool   // a local server that lists its own models
	Quirks       Quirks
	Exec         Exec    // the program of a bridge
	Replies      []Reply // what api = "script" plays
	Models       Set[Model]
}

// Quirks are the ways in which a server departs from the plainest request.
type Quirks struct {
	SystemRole      string // the role of the briefing; empty means "system"
	MaxTokensField  string // empty means "max_tokens"
	ThinkingField   string // how a thinking level is sent; empty means "reasoning_effort"
	NoStreamOptions bool
	CacheMarks      bool
	CallIDLength    int // the server takes only alphanumeric ids of this length
}

// Model is what is known about one model. Zero values are unknown.
type Model struct {
	Block
	Context   int
	MaxOutput int
	Price     *Price
	EditTool  string // offered in place of the tool that it stands in for
	Images    bool   // true unless declared otherwise
	Reasoning string // how it takes a thinking level: none, effort, budget or adaptive
	ExtraBody json.RawMessage
}

// Price is in dollars per million tokens.
type Price struct {
	Input      float64
	Output     float64
	CacheRead  float64
	CacheWrite float64
}

// Reply is one scripted answer of a model.
type Reply struct {
	Text     string
	Thinking string
	Delay    time.Duration // spread over the streamed text
	Match    string        // played only to a conversation whose first input holds this
	Calls    []ScriptedCall
}

// ScriptedCall is a tool call in a Reply.
type ScriptedCall struct {
	Tool string
	Args json.RawMessage
}
