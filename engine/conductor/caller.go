package conductor

import (
	"context"
	"io"

	"indus/engine/contract"
)

// An attempt is the session as its tool sees it.
var _ contract.Caller = (*attempt)(nil)

func (a *attempt) Progress(delta string) {
	if delta != "" {
		a.turn.emit(contract.Event{Type: contract.EventToolOutput, ID: a.call.ID, Tool: a.call.Tool, Delta: a.conceal(delta)})
	}
}

func (a *attempt) Conceal(out io.Writer) io.WriteCloser { return a.redactor().Filter(out) }

func (a *attempt) Visible(path string) bool { return a.visible(path) }

func (a *attempt) Permit(ctx context.Context, reach contract.Reach) error {
	_, err := a.permit(ctx, reach)
	return err
}

func (a *attempt) Ask(ctx context.Context, question string, options []string) (string, error) {
	a.awaitEarlier()
	return a.turn.put(ctx, contract.Event{Kind: contract.AskQuestion, Prompt: question, Options: options})
}

func (a *attempt) Delegate(ctx context.Context, agent, prompt string, isolated bool) (contract.Outcome, error) {
	return a.turn.delegate(ctx, a.call.ID, agent, prompt, isolated)
}

func (a *attempt) Todos() []contract.Todo {
	a.awaitEarlier()
	return a.turn.log.History().State().Todos
}

func (a *attempt) SetTodos(todos []contract.Todo) error {
	a.awaitEarlier()
	todos = append([]contract.Todo{}, todos...)
	if err := a.turn.log.Append(contract.Entry{Todos: &todos}); err != nil {
		return err
	}
	a.turn.emit(contract.Event{Type: contract.EventTodos, Todos: todos})
	return nil
}
