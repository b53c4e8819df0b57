package oneshot

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"indus/engine/ansi"
	"indus/engine/boot"
	"indus/engine/contract"
)

// asking adds to a view the session's questions, put on the terminal one at a time.
// Another client, such as the office, may answer first.
type asking struct {
	view
	call *boot.Call

	mu      sync.Mutex
	waiting []contract.Event // the first is on the screen
}

func newAsking(ctx context.Context, call *boot.Call, session contract.Session, inner view) *asking {
	v := &asking{view: inner, call: call}
	go func() {
		for lines := bufio.NewScanner(call.Stdin); lines.Scan(); {
			if answer, ok := v.read(strings.TrimSpace(lines.Text())); ok {
				_, _ = contract.Answer.Call(ctx, session, answer) // it fails only if it came too late
			}
		}
	}()
	return v
}

// read takes a line as the answer to the question on the screen. The start of an option will do.
func (v *asking) read(line string) (contract.AnswerParams, bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.waiting) == 0 || line == "" {
		return contract.AnswerParams{}, false
	}
	question := v.waiting[0]
	if i := slices.IndexFunc(question.Options, func(option string) bool { return strings.HasPrefix(option, line) }); i >= 0 {
		line = question.Options[i]
	}
	return contract.AnswerParams{ID: question.ID, Value: line}, true
}

func (v *asking) show(events []contract.Event) error {
	err := v.view.show(events)
	v.mu.Lock()
	defer v.mu.Unlock()
	var shown string
	if len(v.waiting) > 0 {
		shown = v.waiting[0].ID
	}
	for _, event := range events {
		switch event.Type {
		case contract.EventAsk:
			v.waiting = append(v.waiting, event)
		case contract.EventAnswered:
			v.waiting = slices.DeleteFunc(v.waiting, func(question contract.Event) bool { return question.ID == event.ID })
		}
	}
	if len(v.waiting) > 0 && v.waiting[0].ID != shown {
		question := v.waiting[0]
		fmt.Fprint(v.call.Stderr, ansi.Clean(fmt.Sprintf("\n%s%s [%s] ", question.Diff, question.Prompt, strings.Join(question.Options, ", "))))
	}
	return err
}
