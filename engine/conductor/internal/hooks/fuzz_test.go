package hooks

import (
	"encoding/json"
	"errors"
	"testing"

	"indus/dsl"
	"indus/engine/conductor/internal/setup/setuptest"
)

func FuzzAHooksOutputGivesSoundArgumentsAndNeverHidesItsNo(f *testing.F) {
	f.Add([]byte(`{"args": {"command": "ls"}, "context": "x"}`), false)
	f.Add([]byte(`{"hookSpecificOutput": {"permissionDecision": "allow", "updatedInput": {"file_path": "a"}}}`), true)
	f.Add([]byte(`{"continue": "no", "hookSpecificOutput": {"permissionDecision": "ask", "decision": 1}}`), true)
	f.Add([]byte("plain words"), true)
	s := setuptest.New(f, "").Usual()
	f.Fuzz(func(t *testing.T, stdout []byte, forClaude bool) {
		hook := &dsl.Hook{}
		if forClaude {
			hook.ClaudeEvent = "PreToolUse"
		}
		view := newClaudeView(s, hook, dsl.HookEvent{Name: ToolBefore, Tool: "read", Args: json.RawMessage(`{"path":"b"}`)})
		answer, err := readAnswer(s, hook, stdout, view)
		if err == nil && answer.Args != nil && !json.Valid(answer.Args) {
			t.Errorf("the call gets the arguments %q", answer.Args)
		}

		var fields map[string]json.RawMessage
		if err != nil || json.Unmarshal(stdout, &fields) != nil || fields == nil {
			return
		}
		others, _ := json.Marshal(fields)
		withNo := string(others[:len(others)-1]) + `,"decision":"block"}`
		if _, err := readAnswer(s, hook, []byte(withNo), view); len(fields) > 0 && !errors.As(err, new(*Blocked)) {
			t.Errorf("%s does not block: %v", withNo, err)
		}
	})
}
