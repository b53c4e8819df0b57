// Package hooks runs a Program's hooks for an event, and reads their answers.
package hooks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"indus/dsl"
	"indus/engine/conductor/internal/program"
	"indus/engine/conductor/internal/setup"
	"indus/engine/contract"
	"indus/engine/text/words"
)

// The events.
const (
	SessionStart  = "session:start"
	SessionEnd    = "session:end"
	InputSubmit   = "input:submit"
	TurnStart     = "turn:start"
	TurnEnd       = "turn:end"
	ToolBefore    = "tool:before"
	ToolAfter     = "tool:after"
	CompactBefore = "compact:before"
	Ask           = "ask"
)

// exitBlocks is the exit code with which a hook says no.
const exitBlocks = 2

// Answer is what a hook may print.
type Answer struct {
	Args    json.RawMessage `json:"args"`
	Output  *string         `json:"output"`
	Context string          `json:"context"`
	Asks    string          `json:"-"` // why the user is to be asked about the call
}

// Blocked is the error of a hook that said no.
type Blocked struct{ Hook, Reason string }

func (b *Blocked) Error() string {
	return fmt.Sprintf("blocked by hook %q: %s", b.Hook, cmp.Or(b.Reason, "it gave no reason"))
}

// notStarted is the error of a hook that never ran, as when a sandboxed command has changed its script.
type notStarted struct{ error }

// bound returns the Program's hooks, and then those of the folders that a call touches.
// An event that is no call's has those of the folders that the session has worked in.
func bound(s *setup.Setup, event string, folders []*dsl.Folder) []*dsl.Hook {
	if event != ToolBefore && event != ToolAfter {
		folders = s.WorkedIn()
	}
	all := s.Program.Hooks.All()
	for _, folder := range folders {
		all = append(all, folder.Hooks...)
	}
	return all
}

// Any reports whether an event has a hook.
func Any(s *setup.Setup, event string, folders ...*dsl.Folder) bool {
	return slices.ContainsFunc(bound(s, event, folders), func(hook *dsl.Hook) bool { return slices.Contains(hook.On, event) })
}

// Run runs an event's hooks in order of name, each seeing what the last
// replaced. The error says that one blocked. One that merely fails blocks a
// call that has yet to run, and is otherwise a warning. For Claude Code any failure
// is a warning, so a hook that was written for it blocks only if it could not start.
func Run(ctx context.Context, s *setup.Setup, event dsl.HookEvent, folders ...*dsl.Folder) (Answer, error) {
	var all Answer
	for _, hook := range bound(s, event.Name, folders) {
		if !slices.Contains(hook.On, event.Name) {
			continue
		}
		answer, err := runOne(ctx, s, hook, event)
		var blocked *Blocked
		switch {
		case errors.As(err, &blocked) && hook.ClaudeEvent != "" && !claudeCanBlock(hook, event):
			s.Warn("Hook %q says: %s", hook.Name, blocked.Reason)
		case errors.As(err, &blocked):
			return all, err
		case err != nil && event.Name == ToolBefore && (hook.ClaudeEvent == "" || errors.As(err, new(notStarted))):
			return all, fmt.Errorf("blocked, as hook %q failed: %w", hook.Name, err)
		case err != nil && ctx.Err() == nil:
			s.Warn("Hook %q failed: %v", hook.Name, err)
		}
		if answer.Args != nil {
			all.Args, event.Args = answer.Args, answer.Args
		}
		if answer.Output != nil {
			all.Output, event.Output = answer.Output, *answer.Output
		}
		all.Asks = cmp.Or(all.Asks, answer.Asks)
		all.Context = strings.TrimSpace(all.Context + "\n\n" + answer.Context)
	}
	return all, nil
}

// Notify runs the hooks of an event that is too late to block.
func Notify(ctx context.Context, s *setup.Setup, event dsl.HookEvent) {
	if _, err := Run(ctx, s, event); err != nil {
		s.Warn("On %s: %v", event.Name, err)
	}
}

func runOne(ctx context.Context, s *setup.Setup, hook *dsl.Hook, event dsl.HookEvent) (Answer, error) {
	if event.Args == nil {
		event.Args = json.RawMessage("{}")
	}
	scope := s.Scope
	scope.Event = event
	if applies, err := hook.When.Holds(scope); err != nil || !applies {
		return Answer{}, err
	}
	claude := newClaudeView(s, hook, event)
	if !claude.applies() {
		return Answer{}, nil
	}
	launch, err := prepare(s, hook, scope, claude)
	if err != nil {
		return Answer{}, err
	}

	var stdout, stderr program.Head
	launch.Stdout, launch.Stderr = &stdout, &stderr
	exit, err := s.Processes.Run(ctx, launch)
	complaint := strings.TrimSpace(s.Redactor.Known(stderr.Text()))
	switch {
	case err != nil:
		return Answer{}, notStarted{err}
	case exit.TimedOut:
		return Answer{}, fmt.Errorf("it timed out after %s", launch.Timeout)
	case exit.Code == exitBlocks:
		return Answer{}, &Blocked{hook.Name, complaint}
	case exit.Code != 0:
		return Answer{}, fmt.Errorf("exit status %d: %s", exit.Code, words.Clip(complaint, 2000))
	}
	return readAnswer(s, hook, []byte(stdout.Text()), claude)
}

// prepare gives a hook no proxy, even in a sandbox: one that runs for a question could raise another.
func prepare(s *setup.Setup, hook *dsl.Hook, scope dsl.Scope, claude claudeView) (contract.Launch, error) {
	defaults := program.Defaults{Sandbox: dsl.SandboxOff, Timeout: time.Minute}
	if hook.ClaudeEvent != "" {
		defaults.Timeout = claudeTimeout
	}
	launch, err := program.Prepare(s, hook.Exec, scope, defaults)
	launch.Env = slices.Insert(launch.Env, 0, "CLAUDE_PROJECT_DIR="+launch.Dir)
	if err != nil || hook.Exec.Stdin.Set() {
		return launch, err
	}
	var payload strings.Builder
	encoder := json.NewEncoder(&payload)
	encoder.SetEscapeHTML(hook.ClaudeEvent == "") // a guard may grep for && or >
	err = encoder.Encode(struct {
		dsl.HookEvent
		Session string `json:"session"`
		Cwd     string `json:"cwd"`
		claudeInput
	}{scope.Event, s.ID, s.Workspace.Cwd, claude.input()})
	launch.Stdin = payload.String()
	return launch, err
}

func readAnswer(s *setup.Setup, hook *dsl.Hook, stdout []byte, claude claudeView) (Answer, error) {
	var answer Answer
	if !bytes.HasPrefix(bytes.TrimSpace(stdout), []byte("{")) {
		return Answer{Context: s.Redactor.Known(claude.plainContext(stdout))}, nil
	}
	if hook.ClaudeEvent == "" {
		if err := json.Unmarshal(stdout, &answer); err != nil {
			return Answer{}, fmt.Errorf("its output is not the JSON expected: %w", err)
		}
	}
	if string(answer.Args) == "null" {
		answer.Args = nil
	}
	if err := claude.read(stdout, &answer); err != nil {
		return Answer{}, err
	}
	answer.Context = s.Redactor.Known(answer.Context)
	return answer, nil
}
