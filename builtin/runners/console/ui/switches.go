package ui

import (
	"context"

	"indus/engine/contract"
)

// switches tells the console's own changes of conversation from those of another client.
type switches struct {
	own  int    // under way
	seen uint64 // the transcript is of the conversation as of this event
}

// opening returns the work of a move, and of reading the conversation that it leads to.
func opening(move work[contract.Snapshot]) work[opened] {
	return func(ctx context.Context, session contract.Session) (opened, error) {
		state, err := move(ctx, session)
		if err != nil {
			return opened{}, err
		}
		entries, err := contract.Messages.Call(ctx, session, contract.None{})
		return opened{state, entries}, err
	}
}

// enter runs work that moves to another conversation, and shows that one. Then may be nil.
func (m *Model) enter(move work[contract.Snapshot], then func()) {
	m.switches.own++
	m.do(task(opening(move), true, func(o opened, err error) {
		m.switches.own--
		if err != nil {
			m.fail(err)
			return
		}
		m.state, m.switches.seen = o.state, o.state.Seq
		m.office.Reset(m.state, m.now)
		m.transcript.Load(o.entries)
		if then != nil {
			then()
		}
	}))
}

// follow shows the conversation that another client has moved the session to.
// That client may begin a turn at once, so only what came before is read from the log: the rest comes as events.
func (m *Model) follow(start contract.Event) {
	if m.switches.own > 0 || start.Seq <= m.switches.seen {
		return
	}
	m.switches.seen = start.Seq
	m.transcript.Load(nil)
	m.do(task(opening(operation(contract.State, contract.None{})), true, orFail(m, func(o opened) {
		if m.switches.seen != start.Seq || o.state.Session != start.Session {
			return // it has moved again
		}
		past := o.entries
		for len(past) > 0 && past[len(past)-1].Time.After(o.state.Started) {
			past = past[:len(past)-1]
		}
		m.adopt(o.state)
		m.transcript.Prepend(past)
		m.listRecent()
	})))
}
