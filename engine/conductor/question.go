package conductor

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"indus/dsl"
	"indus/engine/contract"
)

// questions are those that a session has put to its clients.
type questions struct {
	turn chan struct{} // held while a permission is being asked for

	mu      sync.Mutex
	asked   int
	waiting map[string]chan string
}

func (q *questions) wait(ctx context.Context) (done func(), err error) {
	select {
	case q.turn <- struct{}{}:
		return func() { <-q.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (q *questions) open() (string, <-chan string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.asked++
	id, answer := fmt.Sprintf("ask_%d", q.asked), make(chan string, 1)
	if q.waiting == nil {
		q.waiting = map[string]chan string{}
	}
	q.waiting[id] = answer
	return id, answer
}

// settle gives a question its answer, and reports whether it was still open.
func (q *questions) settle(id, value string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	answer, open := q.waiting[id]
	if open {
		delete(q.waiting, id)
		answer <- value
	}
	return open
}

// put emits a question and waits for any client to answer it.
func (c *conversation) put(ctx context.Context, question contract.Event) (string, error) {
	if !c.session.options.Interactive {
		return "", errors.New("nobody is here to answer")
	}
	hook := dsl.HookEvent{Name: hookAsk, Tool: question.Tool, Effect: dsl.Effect(question.Effect), Args: question.Args, Text: question.Prompt}
	if _, err := c.runHooks(ctx, hook); err != nil {
		return "", err
	}

	id, answer := c.session.questions.open()
	question.Type, question.ID = contract.EventAsk, id
	c.emit(question)
	stop := context.AfterFunc(ctx, func() { c.session.questions.settle(id, "") })
	defer stop()

	value := <-answer
	c.emit(contract.Event{Type: contract.EventAnswered, ID: id, Value: value})
	return value, ctx.Err()
}

func (s *Session) answer(_ context.Context, params contract.AnswerParams) (contract.None, error) {
	if !s.questions.settle(params.ID, params.Value) {
		return contract.None{}, fmt.Errorf("%w: no question %q is open", contract.ErrNotFound, params.ID)
	}
	return contract.None{}, nil
}
