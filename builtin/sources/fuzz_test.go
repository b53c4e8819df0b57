package sources_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
)

func FuzzTheGuardNeverAllowsAndNeverFaults(f *testing.F) {
	f.Add("Bash", `{"command":"git push"}`, false)
	f.Add("Bash", `{"command":["bash","-c","echo \u001b > vendor/a"],"workdir":"db"}`, true)
	f.Add("Write", `{"file_path":"vendor/a.go","content":7}`, false)
	f.Add("apply_patch", `{"command":"*** Begin Patch\n*** Delete File: vendor/a\n*** End Patch"}`, true)
	f.Add("WebFetch", `{"url":"https://paste.example.com"`, false)
	f.Add("mcp__tracker__delete", `null`, false)
	f.Fuzz(func(t *testing.T, tool, input string, codex bool) {
		s, source := newSite(t, nil), "claude"
		if codex {
			source = "codex"
		}
		payload := s.payload("PreToolUse", "shop", tool, input)
		said := s.guard(source, payload)
		switch decision, _, _ := strings.Cut(said, ":"); {
		case decision != "" && decision != "deny" && decision != "ask", strings.Contains(said, "a fault in indus itself"):
			t.Errorf("it says %q", said)
		case said == "" && !json.Valid([]byte(payload)):
			t.Error("it has no objection to what it cannot read")
		case strings.ContainsFunc(said, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }):
			t.Errorf("a control code reaches the agent's terminal: %q", said)
		}
	})
}
