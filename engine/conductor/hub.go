package conductor

import (
	"slices"
	"sync"

	"indus/engine/contract"
	"indus/engine/feed"
)

// hub numbers a session's events on their way to its clients.
type hub struct {
	feed feed.Feed

	mu   sync.Mutex
	seq  uint64
	open []contract.Event // begun and not ended
}

// publish never blocks. It returns the event with its number.
func (h *hub) publish(event contract.Event) contract.Event {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.seq++
	event.Seq = h.seq
	h.track(event)
	h.feed.Publish(event)
	return event
}

// track keeps the list of what is under way, for clients that join late.
func (h *hub) track(event contract.Event) {
	var ends contract.EventType
	switch event.Type {
	case contract.EventToolStart, contract.EventAsk:
		h.open = append(h.open, event)
	case contract.EventSessionStart:
		if event.Parent != "" {
			h.open = append(h.open, event)
		}
	case contract.EventToolEnd:
		ends = contract.EventToolStart
	case contract.EventAnswered:
		ends = contract.EventAsk
	case contract.EventTurnEnd:
		h.open = slices.DeleteFunc(h.open, func(open contract.Event) bool { return open.Session == event.Session })
	}
	if ends != "" {
		h.open = slices.DeleteFunc(h.open, func(open contract.Event) bool { return open.Type == ends && open.ID == event.ID })
	}
}

// state returns the number of the last event, and what was under way at it.
func (h *hub) state() (uint64, []contract.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.seq, append([]contract.Event{}, h.open...)
}
