package conductor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"indus/engine/contract"
)

// delegate runs a subagent for a call of the model's, within the limits on delegation.
func (t *turn) delegate(ctx context.Context, call, agent, prompt string, isolated bool) (contract.Outcome, error) {
	setup := t.setup.Load()
	var allowed []string
	for _, facts := range setup.facts.Session.Agents {
		allowed = append(allowed, facts.Name)
	}
	if !slices.Contains(allowed, agent) {
		return contract.Outcome{}, unknown("subagent", agent, allowed)
	}

	root := t
	for root.caller != nil {
		root = root.caller
	}
	root.tally.Lock()
	root.delegated++
	delegated := root.delegated
	root.tally.Unlock()
	if most := setup.Program.Settings.Subagents.PerTurn; delegated > most {
		return contract.Outcome{}, fmt.Errorf("this turn has used all of its %d subagents; do the rest yourself", most)
	}

	select {
	case t.slots <- struct{}{}:
		defer func() { <-t.slots }()
	case <-ctx.Done():
		return contract.Outcome{}, ctx.Err()
	}

	var outcome contract.Outcome
	work := func(workspace contract.Workspace) error {
		child, err := t.spawn(ctx, call, agent, workspace)
		if err != nil {
			return err
		}
		outcome = child.runTurn(ctx, t, taking(contract.Text(prompt)))
		return t.dismiss(child, outcome)
	}
	if !isolated {
		err := work(t.workspace)
		return outcome, err
	}
	left, err := t.isolate(ctx, t.id+"-"+call, work)
	if left.note != "" {
		outcome.Text += "\n\n" + left.note
		t.warn("%s", left.note)
	}
	return outcome, err
}

// spawn opens a subagent's conversation, and tells clients which call or step began it.
func (t *turn) spawn(ctx context.Context, call, agent string, workspace contract.Workspace) (*conversation, error) {
	child, err := t.newChild(ctx, agent, workspace)
	if err != nil {
		return nil, err
	}
	child.callPrefix = call
	child.announce(call)
	return child, nil
}

// newChild opens a conversation under this one's modes, rules and budget.
func (t *turn) newChild(ctx context.Context, agent string, workspace contract.Workspace) (*conversation, error) {
	setup := t.setup.Load()
	block, err := find("agent", agent, setup.Program.Agents)
	if err != nil {
		return nil, err
	}
	log := setup.Store.Unsaved(contract.SessionInfo{Cwd: workspace.Cwd, Project: workspace.Project})
	child := newConversation(t.session, t.conversation, log, workspace, setup.Dirs)
	wanted := contract.Choices{
		Agent:    agent,
		Model:    cmp.Or(block.Model, setup.model.Name),
		Mode:     setup.mode.Name,
		Thinking: cmp.Or(block.Thinking, setup.thinking),
	}
	if err := child.resume(ctx, setup.Runtime, wanted); err != nil {
		child.end()
		return nil, err
	}
	return child, nil
}

// dismiss ends a subagent, and keeps what it spent in its caller's log.
func (t *turn) dismiss(child *conversation, outcome contract.Outcome) error {
	var entries []contract.Entry
	for _, spend := range child.log.Spent() {
		entries = append(entries, contract.Entry{Spend: &spend})
	}
	err := child.close()
	child.endTurn(outcome)
	if len(entries) > 0 {
		err = errors.Join(err, t.log.Append(entries...))
	}
	return err
}
