package hooks

import (
	"errors"
	"testing"

	"indus/dsl"
	"indus/engine/conductor/internal/setup/setuptest"
	"indus/engine/contract"
)

func TestEachHookSeesWhatTheLastReplaced(t *testing.T) {
	s := setuptest.New(t, `
hook "a" {
  on    = ["tool:after"]
  shell = "echo '{\"output\": \"replaced\", \"context\": \"one\"}'"
}
hook "b" {
  on    = ["tool:after"]
  shell = "grep -q replaced && echo '{\"context\": \"two\"}'"
}`).Usual()
	answer, err := Run(t.Context(), s, dsl.HookEvent{Name: ToolAfter, Output: "original"})
	if err != nil || answer.Output == nil || *answer.Output != "replaced" || answer.Context != "one\n\ntwo" {
		t.Errorf("%+v, %v", answer, err)
	}
	if !Any(s, ToolAfter) || Any(s, ToolBefore) {
		t.Error("Any is wrong")
	}
}

func TestAFailingHookBlocksOnlyACallThatHasYetToRun(t *testing.T) {
	rig := setuptest.New(t, "hook \"broken\" {\n on = [\"tool:before\", \"turn:start\"]\n shell = \"exit 1\"\n}")
	if _, err := Run(t.Context(), rig.Usual(), dsl.HookEvent{Name: ToolBefore}); err == nil {
		t.Error("the call may run")
	}
	if _, err := Run(t.Context(), rig.Usual(), dsl.HookEvent{Name: TurnStart}); err != nil || len(rig.Events(contract.EventNotice)) != 1 {
		t.Errorf("%v, %+v", err, rig.Events(contract.EventNotice))
	}
}

func TestEveryWayOfSayingNo(t *testing.T) {
	for _, script := range []string{
		`echo why >&2; exit 2`,
		`echo '{"decision": "block", "reason": "why"}'`,
		`echo '{"continue": false, "stopReason": "why"}'`,
		`echo '{"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "why"}}'`,
		`echo '{"decision": "block", "reason": "why", "hookSpecificOutput": {"permissionDecision": "allow"}}'`,
		`printf '\357\273\277{"decision": "block", "reason": "why"}\r\n'`, // as a file that PowerShell saved begins
		`printf '\377\376w\0h\0y\0' >&2; exit 2`,
	} {
		s := setuptest.New(t, "hook \"no\" {\n on = [\"input:submit\"]\n shell = <<E\n"+script+"\nE\n}").Usual()
		_, err := Run(t.Context(), s, dsl.HookEvent{Name: InputSubmit})
		var blocked *Blocked
		if !errors.As(err, &blocked) || blocked.Reason != "why" {
			t.Errorf("%s: %v", script, err)
		}
	}
}
