package conductor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"indus/dsl"
	"indus/engine/contract"
	"indus/engine/policy"
)

const (
	verifyTimeout  = 10 * time.Minute
	mostObjections = 3 // by turn:end hooks, in one turn
)

// findObjection is the last check before a turn ends: first verify, then the
// turn:end hooks. It reports whether the model was told to go on.
func (t *turn) findObjection(ctx context.Context) (bool, error) {
	failures, err := t.verify(ctx)
	if err != nil {
		return false, err
	}
	if len(failures) > 0 {
		return true, t.tell(t.prompt("verify-failed", failures...))
	}
	if t.parent != nil {
		return false, nil
	}

	answer, err := t.runHooks(ctx, dsl.HookEvent{Name: hookTurnEnd, OK: true, Text: t.text})
	var block *blocked
	if !errors.As(err, &block) {
		return false, t.tell(answer.Context)
	}
	if t.objections++; t.objections > mostObjections {
		return false, limit("still %v", block)
	}
	return true, t.tell(t.prompt("hook-blocked", block.reason))
}

// verify runs the agent's checks that match a change, and returns the output of those that fail.
func (t *turn) verify(ctx context.Context) ([]string, error) {
	setup := t.setup.Load()
	if len(setup.agent.Verify) == 0 || !t.mayHaveChanged() {
		return nil, nil
	}
	changed, known := t.changes.paths(ctx)

	var failures []string
	for _, check := range setup.agent.Verify {
		base := t.workspace.Root
		if check.Base != "" {
			base = t.place(setup.Runtime, check.Base)
		}
		matches := func(path string) bool { return len(check.Paths) == 0 || policy.Matches(check.Paths, base, path) }
		if known && !slices.ContainsFunc(changed, matches) {
			continue
		}
		t.attempts[check.Name]++
		output, passed, err := t.runCheck(ctx, setup, check)
		switch {
		case err != nil:
			return nil, err
		case passed:
		case t.attempts[check.Name] >= check.Attempts:
			reason := fmt.Sprintf("verify %q still fails after %d attempts:\n%s", check.Name, t.attempts[check.Name], tail(output, 20))
			return nil, &contract.Stop{Status: contract.StatusUnverified, Reason: reason}
		default:
			failures = append(failures, check.Name+":\n"+output)
		}
	}
	return failures, nil
}

func (t *turn) runCheck(ctx context.Context, s *setup, check dsl.Verify) (output string, passed bool, err error) {
	launch, err := t.launch(s, check.Exec, s.scope(), s.policy.Sandbox(t.modesOf(s)), verifyTimeout)
	if err != nil {
		return "", false, fmt.Errorf("verify %q: %w", check.Name, err)
	}
	t.emit(contract.Event{Type: contract.EventNotice, Level: contract.LevelInfo, Text: fmt.Sprintf("Verifying: %s", check.Name)})
	defer t.aboutToChange(ctx, nil)()
	output, passed = t.capture(ctx, s, launch, fmt.Sprintf("verify-%s-%d", t.callPrefix, time.Now().UnixNano()))
	if !passed && ctx.Err() == nil {
		t.warn("Verify %q failed, on attempt %d of %d.", check.Name, t.attempts[check.Name], check.Attempts)
	}
	return output, passed, ctx.Err()
}
