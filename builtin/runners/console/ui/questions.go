package ui

import (
	"slices"
	"time"

	"indus/builtin/runners/console/keymap"
	"indus/builtin/runners/console/panel"
	"indus/engine/contract"
)

// pause is how long the hands must have been still before a question takes an
// answer, so that a key that was meant for the editor cannot give one.
const pause = 400 * time.Millisecond

// questions wait for answers, and are shown one at a time.
type questions struct {
	waiting []*panel.Question
	ready   time.Time // when the first takes an answer
}

func (q *questions) first() *panel.Question {
	if len(q.waiting) == 0 {
		return nil
	}
	return q.waiting[0]
}

func (q *questions) add(question *panel.Question, now time.Time) {
	if q.waiting = append(q.waiting, question); len(q.waiting) == 1 {
		q.ready = now.Add(pause)
	}
}

// withdraw drops the questions that need no answer any more.
func (q *questions) withdraw(now time.Time, settled func(id string) bool) {
	shown := q.first()
	q.waiting = slices.DeleteFunc(q.waiting, func(question *panel.Question) bool { return settled(question.ID) })
	if q.first() != shown && q.first() != nil {
		q.ready = now.Add(pause)
	}
}

func (m *Model) ask(event contract.Event) {
	question := panel.Ask(event)
	question.Cancel = m.interrupt
	question.Answer = func(value string) {
		call(m, contract.Answer, contract.AnswerParams{ID: event.ID, Value: value}, nil)
	}
	m.questions.add(question, m.now)
	m.do(Notify{Text: question.Title, Away: m.blurred})
}

// answer gives a key to the question in view. Until that is ready, typing goes
// on in the editor and Enter does nothing, and each of them makes it wait longer.
// Typing that it has no use for makes it wait again.
func (m *Model) answer(question *panel.Question, key keymap.Key) {
	if m.keys.Which(key, keymap.Up, keymap.Down) != "" { // whoever moves the selection has seen it
		m.questions.ready = time.Time{}
	}
	early := m.now.Before(m.questions.ready) || question.Stray(m.keys, key)
	if early && m.keys.Which(key, keymap.Cancel, keymap.Clear, keymap.PageUp, keymap.PageDown) == "" {
		if m.panel == nil {
			m.editor.Key(m.keys, key)
		}
		m.questions.ready = m.now.Add(pause)
		return
	}
	if question.Key(m.keys, key) {
		m.questions.withdraw(m.now, func(id string) bool { return id == question.ID })
	}
}

// askTrust asks about what the repository's configuration holds back, and then goes on.
func (m *Model) askTrust(then func()) {
	hash, question := m.program.TrustHash, panel.Trust(m.program.Held)
	question.Cancel = then
	question.Answer = func(value string) {
		if value != "yes" {
			then()
			return
		}
		m.store(func() error { return m.Host.Trust(hash) }, func() { m.reloadThen(then) })
	}
	m.questions.add(question, m.now)
}
