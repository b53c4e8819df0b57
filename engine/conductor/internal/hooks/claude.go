package hooks

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"indus/dsl"
	"indus/dsl/adopt"
	"indus/engine/conductor/internal/setup"
)

// claudeTimeout is how long Claude Code lets a hook run.
const claudeTimeout = 10 * time.Minute

// claudeView is an event as a hook that was written for Claude Code sees it. Every hook gets
// that JSON beside ours and may answer in it, so that a guard which is brought over still guards.
type claudeView struct {
	setup   *setup.Setup
	hook    *dsl.Hook
	event   dsl.HookEvent
	dialect adopt.Dialect
	theirs  adopt.Event
}

func newClaudeView(s *setup.Setup, hook *dsl.Hook, event dsl.HookEvent) claudeView {
	v := claudeView{setup: s, hook: hook, event: event, dialect: s.Program.Dialect(dsl.ClaudeSource)}
	var named bool
	if v.theirs, named = v.dialect.Event(hook.ClaudeEvent); !named {
		v.theirs, _ = v.dialect.EventFor(event.Name, event.OK)
	}
	return v
}

func (v claudeView) applies() bool {
	matches, _ := adopt.Matches(v.hook.ClaudeMatcher, v.dialect.NamesFor(v.event.Tool)...) // the compiler has checked it
	return v.theirs.Fits(v.event.OK) && (matches || v.event.Tool == "")
}

// claudeCanBlock reports whether Claude Code would heed a hook that says no.
func claudeCanBlock(hook *dsl.Hook, event dsl.HookEvent) bool {
	return event.Name != SessionStart && (event.Name != Ask || hook.ClaudeEvent == "PermissionRequest")
}

// claudeInput is what Claude Code gives a hook on stdin.
type claudeInput struct {
	SessionID      string          `json:"session_id"`
	TranscriptPath string          `json:"transcript_path"` // empty, as no file holds one session
	PermissionMode string          `json:"permission_mode"`
	EventName      string          `json:"hook_event_name,omitempty"`
	ToolName       string          `json:"tool_name,omitempty"`
	ToolInput      adopt.Arguments `json:"tool_input,omitzero"`
	ToolUseID      string          `json:"tool_use_id,omitempty"`
	ToolResponse   *claudeResponse `json:"tool_response,omitempty"`
	Error          string          `json:"error,omitempty"`
	Prompt         string          `json:"prompt,omitempty"`
	Message        string          `json:"message,omitempty"`
	StopHookActive *bool           `json:"stop_hook_active,omitempty"`
	LastMessage    string          `json:"last_assistant_message,omitempty"`
	Instructions   *string         `json:"custom_instructions,omitempty"`
	Source         string          `json:"source,omitempty"`
	Reason         string          `json:"reason,omitempty"`
	Trigger        string          `json:"trigger,omitempty"`
	Notification   string          `json:"notification_type,omitempty"`
}

type claudeResponse struct {
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"` // empty, as stdout has both
	FilePath string `json:"filePath,omitempty"`
	Success  bool   `json:"success"`
}

func (v claudeView) input() claudeInput {
	event := v.event
	in := claudeInput{SessionID: v.setup.ID, PermissionMode: v.permissionMode(), EventName: v.theirs.Name, ToolUseID: event.Call}
	fields, _ := json.Marshal(v.theirs.Fields)
	_ = json.Unmarshal(fields, &in) // both are of strings
	if event.Tool != "" {
		tool := v.dialect.ToolFor(event.Tool)
		in.ToolName, in.ToolInput = tool.Name, tool.Theirs(v.arguments())
	}
	switch event.Name {
	case ToolAfter:
		in.ToolResponse = &claudeResponse{Stdout: event.Output, FilePath: event.Path, Success: event.OK}
		if !event.OK {
			in.Error = cmp.Or(event.Text, event.Output)
		}
	case InputSubmit:
		in.Prompt = event.Text
	case Ask:
		in.Message = event.Text
	case TurnEnd:
		in.StopHookActive, in.LastMessage = &event.Again, event.Text
	case CompactBefore:
		in.Instructions = &event.Text
	}
	return in
}

// permissionMode returns the mode of Claude Code's that is most like the session's.
func (v claudeView) permissionMode() string {
	switch mode := v.setup.Mode; {
	case mode.Write == dsl.Deny:
		return "plan"
	case mode.Write != dsl.Allow:
		return "default"
	case mode.Sandbox == dsl.SandboxOff && mode.Exec == dsl.Allow:
		return "bypassPermissions"
	}
	return "acceptEdits"
}

// arguments returns the call's, with the absolute path that Claude Code's tools take.
func (v claudeView) arguments() adopt.Arguments {
	args := adopt.Arguments{}
	_ = json.Unmarshal(v.event.Args, &args) // the gate has checked that it is an object
	if _, takesPath := v.dialect.ToolFor(v.event.Tool).Args["path"]; takesPath && v.event.Path != "" {
		args["path"], _ = json.Marshal(v.event.Path)
	}
	for name, raw := range args {
		var text string
		if strings.Contains(string(raw), `\u00`) && json.Unmarshal(raw, &text) == nil {
			args[name] = plainJSON(text)
		}
	}
	return args
}

// plainJSON leaves &, < and > as they are, for a guard that greps its input.
func plainJSON(text string) json.RawMessage {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always can be
	return json.RawMessage(strings.TrimSpace(out.String()))
}

// plainContext returns output that is no JSON, where Claude Code would give it to the model.
func (v claudeView) plainContext(stdout []byte) string {
	if v.hook.ClaudeEvent == "" || v.event.Name != SessionStart && v.event.Name != InputSubmit {
		return ""
	}
	return strings.TrimSpace(string(stdout))
}

// claudeOutput is what Claude Code takes from a hook's stdout.
type claudeOutput struct {
	Decision, Reason, StopReason, SystemMessage string
	Continue                                    *bool
	HookSpecificOutput                          struct {
		PermissionDecision, PermissionDecisionReason, AdditionalContext string
		UpdatedInput                                                    adopt.Arguments
		Decision                                                        struct{ Behavior, Message string }
	}
}

// read adds what a hook said in Claude Code's JSON to its answer. The error says that it blocked.
func (v claudeView) read(stdout []byte, answer *Answer) error {
	if !json.Valid(stdout) {
		return fmt.Errorf("its output is not the JSON expected: %.200s", v.setup.Redactor.Known(string(stdout)))
	}
	var said claudeOutput
	_ = json.Unmarshal(stdout, &said) // a field of another type stays empty
	specific, written := said.HookSpecificOutput, v.hook.ClaudeEvent != ""
	decisions := []string{specific.PermissionDecision, specific.Decision.Behavior, said.Decision} // the strictest stands
	asks, refuses := slices.Contains(decisions, "ask"), slices.Contains(decisions, "deny") || slices.Contains(decisions, "block")
	reason := v.setup.Redactor.Known(cmp.Or(specific.PermissionDecisionReason, specific.Decision.Message, said.Reason, said.StopReason))
	stops := said.Continue != nil && !*said.Continue
	if said.SystemMessage != "" {
		v.setup.Warn("Hook %q says: %s", v.hook.Name, v.setup.Redactor.Known(said.SystemMessage))
	}

	switch {
	case stops && written && v.event.Name == TurnEnd: // the turn is ending, as it wishes
		return nil
	case asks && written && !refuses && !stops && v.event.Name == ToolBefore:
		answer.Asks = fmt.Sprintf("hook %q asks about it: %s", v.hook.Name, cmp.Or(reason, "it gave no reason"))
	case stops || refuses || asks:
		return &Blocked{v.hook.Name, reason}
	}
	answer.Context = strings.TrimSpace(answer.Context + "\n\n" + specific.AdditionalContext)
	if answer.Args != nil || specific.UpdatedInput == nil || v.event.Name != ToolBefore {
		return nil
	}
	var err error
	answer.Args, err = json.Marshal(v.updated(specific.UpdatedInput))
	return err
}

// updated returns the call's arguments as a hook has changed them.
func (v claudeView) updated(theirs adopt.Arguments) adopt.Arguments {
	args := v.dialect.ToolFor(v.event.Tool).Ours(theirs, v.arguments())
	var sent adopt.Arguments
	_ = json.Unmarshal(v.event.Args, &sent)
	if sent["path"] == nil && string(args["path"]) == string(v.arguments()["path"]) { // as for a patch, which has its paths inside
		delete(args, "path")
	}
	return args
}
