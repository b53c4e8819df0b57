package conductor

import (
	"context"
	"errors"
	"sync"

	"indus/dsl"
	"indus/engine/contract"
)

// runCalls runs a reply's calls, and logs each result as it comes.
//
// Neighbours that only look run at once, and so do neighbouring commands. A
// write runs alone. So a command sees the edits before it, and a read the command.
func (t *turn) runCalls(ctx context.Context, deck *deck, calls []*contract.Call) error {
	results := make([]contract.Result, len(calls))
	failures := make([]error, len(calls))
	var running sync.WaitGroup
	var last dsl.Effect
	for i, call := range calls {
		effect := dsl.Read
		if tool := deck.tools[call.Tool]; tool != nil && tool.effect != dsl.Network {
			effect = tool.effect
		}
		if effect != last || effect == dsl.Write {
			running.Wait()
		}
		last = effect

		a := t.begin(deck, call)
		running.Go(func() { results[i], failures[i] = a.gate(ctx) })
	}
	running.Wait()
	if err := errors.Join(failures...); err != nil {
		return err
	}
	t.reasked = 0
	return t.guardLoop(calls, results)
}
