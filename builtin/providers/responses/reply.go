package responses

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"indus/engine/contract"
	"indus/engine/models/wire"
)

type event struct {
	Type         string          `json:"type"`
	ItemID       string          `json:"item_id"`
	Delta        json.RawMessage `json:"delta"`
	SummaryIndex int             `json:"summary_index"`
	Item         json.RawMessage `json:"item"`
	Response     json.RawMessage `json:"response"`
	Output       json.RawMessage `json:"output"` // of a whole response, which has no type
	Error        json.RawMessage `json:"error"`
}

type response struct {
	Status            string            `json:"status"`
	Output            []json.RawMessage `json:"output"`
	Error             json.RawMessage   `json:"error"`
	IncompleteDetails struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage struct {
		Input   int `json:"input_tokens"`
		Output  int `json:"output_tokens"`
		Details struct {
			Cached  int `json:"cached_tokens"`
			Written int `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
	} `json:"usage"`
}

// item is one of a response's outputs.
type item struct {
	Type      string          `json:"type"`
	ID        string          `json:"id"`
	CallID    string          `json:"call_id"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"` // a string, or the object itself
	Content   []text          `json:"content"`
	Summary   []text          `json:"summary"`
	Action    struct {
		Type string `json:"type"`
	} `json:"action"`
}

type text struct {
	Text        string            `json:"text"`
	Refusal     string            `json:"refusal"`
	Annotations []contract.Source `json:"annotations"`
}

// openItem is an item that has begun, and is not yet done.
type openItem struct {
	*wire.Piece
	id string
}

type reply struct {
	*wire.Draft
	open    []openItem
	settled int   // how many items are done
	event   event // reused, to spare an allocation for each
}

func (r *reply) take(data []byte) (more bool, err error) {
	r.event = event{}
	event := &r.event
	if err := wire.Decode(data, event); err != nil {
		return false, err
	}
	if event.Type == "error" || wire.Present(event.Error) {
		return false, wire.Classify(0, nil, data)
	}
	switch event.Type {
	case "response.output_text.delta":
		r.Write(r.piece(contract.PartText, event.ItemID, ""), wire.String(event.Delta))
	case "response.refusal.delta":
		r.Refusal += wire.String(event.Delta)
		r.Hold(len(event.Delta))
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		r.Write(r.piece(contract.PartThinking, event.ItemID, ""), wire.String(event.Delta))
	case "response.reasoning_summary_part.added":
		if event.SummaryIndex > 0 {
			r.Write(r.piece(contract.PartThinking, event.ItemID, ""), "\n\n")
		}
	case "response.function_call_arguments.delta":
		r.Write(r.piece(contract.PartCall, event.ItemID, ""), wire.String(event.Delta))
	case "response.output_item.added":
		return true, r.begin(event.Item)
	case "response.output_item.done":
		return true, r.settle(event.Item)
	case "response.completed", "response.incomplete", "response.failed":
		return false, r.end(event.Response)
	case "":
		if wire.Present(event.Output) {
			return false, r.end(data)
		}
	}
	return true, nil
}

// piece finds the open item that an event is about. Some gateways give each event a
// fresh id, so failing a match it takes the latest of its kind; failing that, it begins one.
func (r *reply) piece(kind contract.PartType, id, callID string) *wire.Piece {
	var latest *wire.Piece
	for _, open := range slices.Backward(r.open) {
		if open.Type != kind {
			continue
		}
		if callID != "" && open.WireID == callID || callID == "" && open.id == id {
			return open.Piece
		}
		latest = cmp.Or(latest, open.Piece)
	}
	if latest == nil {
		latest = r.Begin(kind)
		r.Hold(len(id))
		r.open = append(r.open, openItem{latest, id})
	}
	return latest
}

func (i item) kind() contract.PartType {
	switch i.Type {
	case "message":
		return contract.PartText
	case "reasoning":
		return contract.PartThinking
	case "function_call":
		return contract.PartCall
	}
	return ""
}

func (r *reply) begin(raw json.RawMessage) error {
	var item item
	if err := wire.Decode(raw, &item); err != nil || item.kind() == "" {
		return err
	}
	piece := r.Begin(item.kind())
	piece.Tool, piece.WireID = item.Name, item.CallID
	r.Hold(len(item.ID) + len(item.Name) + len(item.CallID))
	r.open = append(r.open, openItem{piece, item.ID})
	return nil
}

// settle takes a finished item, which stands in for any deltas that did not come.
func (r *reply) settle(raw json.RawMessage) error {
	var item item
	var fields wire.Fields
	r.settled++
	if err := cmp.Or(wire.Decode(raw, &item), wire.Decode(raw, &fields)); err != nil {
		return err
	}
	if item.Type == "web_search_call" && cmp.Or(item.Action.Type, "search") == "search" { // to open a page is free
		r.Searches++
	}
	if item.kind() == "" {
		return nil
	}
	piece := r.piece(item.kind(), item.ID, item.CallID)
	r.open = slices.DeleteFunc(r.open, func(open openItem) bool { return open.Piece == piece })
	switch piece.Type {
	case contract.PartThinking:
		piece.Opaque = wire.Keep(format, raw)
	case contract.PartText:
		piece.Opaque = fields.Keep(format, "type", "role", "content")
	case contract.PartCall:
		piece.Tool, piece.WireID = cmp.Or(item.Name, piece.Tool), item.CallID
		piece.Opaque = fields.Keep(format, "type", "call_id", "name", "arguments")
		if arguments := wire.String(item.Arguments); arguments != "" {
			piece.Text.Reset()
			r.Write(piece, arguments)
		}
	}
	r.Hold(len(piece.Opaque) + len(item.Name) + len(item.CallID))
	for _, part := range item.Content {
		r.Refusal = cmp.Or(part.Refusal, r.Refusal)
		r.Cite(part.Annotations...)
	}
	if piece.Text.Len() == 0 {
		var texts []string
		for _, part := range slices.Concat(item.Summary, item.Content) {
			texts = append(texts, part.Text)
		}
		r.Write(piece, strings.Join(texts, "\n\n"))
	}
	return nil
}

func (r *reply) end(raw json.RawMessage) error {
	var response response
	if err := wire.Decode(raw, &response); err != nil {
		return err
	}
	usage := response.Usage // a failure is paid for too
	r.Usage = contract.Usage{
		Input:      max(usage.Input-usage.Details.Cached-usage.Details.Written, 0),
		Output:     usage.Output,
		CacheRead:  usage.Details.Cached,
		CacheWrite: usage.Details.Written,
	}
	switch {
	case wire.Present(response.Error):
		return wire.Classify(0, nil, response.Error)
	case response.Status == "failed" || response.Status == "cancelled":
		return wire.Transient("the server gave up on the reply (%s)", response.Status)
	case response.IncompleteDetails.Reason == "content_filter":
		r.Refusal = cmp.Or(r.Refusal, response.IncompleteDetails.Reason)
	case response.Status == "incomplete":
		r.Truncated = true
	}
	for _, item := range response.Output[min(r.settled, len(response.Output)):] {
		if err := r.settle(item); err != nil {
			return err
		}
	}
	r.Ended = true
	return nil
}
