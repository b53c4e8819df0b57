package dsl

// Hook is a program that runs on an event.
type Hook struct {
	Block
	On   []string // written as one event or a list
	When Late
	Exec Exec
}

func (h *Hook) fields() []field {
	events := []string{
		"session:start", "session:end", "input:submit", "turn:start", "turn:end",
		"tool:before", "tool:after", "compact:before", "ask",
	}
	return append([]field{
		choices("on", &h.On, events, "The events that it runs on.").must(),
		late("when", &h.When, aBool(), inSession|seesEvent, "It runs only when this holds."),
	}, h.Exec.fields(inSession|seesEvent)...)
}

func (h *Hook) finish(d *decoder) { h.Exec.require(d) }
