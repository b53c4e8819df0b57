package window

import "indus/engine/contract"

// State is what the entries of a path add up to, besides their messages.
type State struct {
	Choices contract.Choices
	Todos   []contract.Todo
	Pins    []string
	Usage   contract.Usage
	CostUSD float64
}

// Recall returns the state at the end of a path.
func Recall(path []contract.Entry) State {
	var state State
	for i := range path {
		entry := &path[i]
		if entry.Choices != nil {
			state.Choices = *entry.Choices
		}
		// The lists are copied, so that a caller's change cannot reach the log.
		if entry.Todos != nil {
			state.Todos = append(state.Todos[:0], *entry.Todos...)
		}
		if entry.Pins != nil {
			state.Pins = append(state.Pins[:0], *entry.Pins...)
		}
		if entry.Spend != nil {
			state.Usage = state.Usage.Plus(entry.Spend.Usage)
			state.CostUSD += entry.Spend.CostUSD
		}
	}
	return state
}
