package dsl

import (
	"errors"
	"slices"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"indus/dsl/adopt"
)

// nameSet is a set of the late names that an attribute may use.
type nameSet uint

const (
	seesWorkspace nameSet = 1 << iota
	seesSession
	seesTurn
	seesCall
	seesReply
	seesParam
	seesArgs
	seesEvent
	seesInvocation
	seesTrigger
	seesOutput
	seesCredential
	seesResult
	seesLine
	seesStep
	seesEach
	seesAttempt
	seesLast
	seesSelf
	seesTools // session.tools; it is no name of its own

	beforeTools = seesWorkspace | seesSession
	inSession   = beforeTools | seesTools
)

// lateNames are in the order of the bits of a nameSet.
var lateNames = [...]string{"workspace", "session", "turn", "call", "reply", "param", "args", "event", "invocation", "trigger", "output", "credential", "result", "line", "step", "each", "attempt", "last", "self"}

// nameSetOf returns the nameSet of one late name, or zero for any other name.
func nameSetOf(name string) nameSet {
	if i := slices.Index(lateNames[:], name); i >= 0 {
		return 1 << i
	}
	return 0
}

func (s nameSet) names() []string {
	var names []string
	for _, name := range lateNames {
		if s&nameSetOf(name) != 0 {
			names = append(names, name)
		}
	}
	return names
}

var (
	workspaceType = sync.OnceValue(func() cty.Type { return WorkspaceFacts{}.value(nil).Type() })
	sessionType   = sync.OnceValue(func() cty.Type { return SessionFacts{}.value(nil).Type() })
)

// lateType returns the type of a late name that no block defines for itself.
func lateType(root string, members []string) cty.Type {
	blank := Scope{Credential: func(string) (string, error) { return "", nil }}
	switch nameSetOf(root) {
	case seesWorkspace:
		return workspaceType()
	case seesSession:
		return sessionType()
	case seesTurn:
		return turnType()
	case seesCall:
		return callType()
	case seesReply:
		return replyType()
	case seesEvent:
		return blank.Event.value(cty.DynamicVal).Type()
	case seesResult:
		return testResultType()
	case seesLine, seesStep, seesEach:
		return cty.DynamicPseudoType
	}
	v, _ := blank.value(root, members)
	return v.Type()
}

func (s Scope) environment() environment { return environment{late: s.value} }

// with returns an environment in which one late name has the given value.
func (s Scope) with(name string, v cty.Value) environment {
	return environment{late: func(root string, members []string) (cty.Value, error) {
		if root == name {
			return v, nil
		}
		return s.value(root, members)
	}}
}

func (s Scope) value(root string, members []string) (cty.Value, error) {
	switch nameSetOf(root) {
	case seesWorkspace:
		return s.Workspace.value(members), nil
	case seesSession:
		return s.Session.value(members), nil
	case seesTurn:
		return s.turn(members)
	case seesCall:
		return s.call()
	case seesReply:
		return s.Reply.value(members), nil
	case seesParam:
		return fromJSON(s.Param, nil)
	case seesArgs:
		return cty.ObjectVal(map[string]cty.Value{"all": ctyString(s.Args), "list": ctyList(adopt.Words(s.Args), ctyString)}), nil
	case seesEvent:
		args, err := fromJSON(s.Event.Args, nil)
		if err != nil {
			return cty.NilVal, err
		}
		return s.Event.value(args), nil
	case seesTrigger:
		return s.Trigger.value(), nil
	case seesOutput:
		return ctyString(s.Output), nil
	case seesInvocation:
		return s.Invocation.value(), nil
	case seesStep:
		return s.steps(members)
	case seesEach:
		return cty.ObjectVal(map[string]cty.Value{"key": ctyString(s.Each.Key), "value": orNull(s.Each.Value)}), nil
	case seesAttempt:
		return cty.NumberIntVal(int64(s.Repetition.Attempt)), nil
	case seesLast:
		return s.Repetition.Last.value(), nil
	case seesSelf:
		return s.Repetition.Self.value(), nil
	case seesCredential:
		return s.credentials(members)
	}
	return cty.NilVal, errors.New(root + " is not known here")
}

func (s Scope) credentials(names []string) (cty.Value, error) {
	if s.Credential == nil {
		return cty.NilVal, errors.New("credentials are not known here")
	}
	secrets := map[string]cty.Value{}
	for _, name := range names {
		secret, err := s.Credential(name)
		if err != nil {
			return cty.NilVal, err
		}
		secrets[name] = ctyString(secret)
	}
	return cty.ObjectVal(secrets), nil
}

// partial is an object that gets only the members that an expression uses, or all if none is named.
// Conditions are evaluated at every step, and most of them read one small member.
type partial struct {
	used    []string
	members map[string]cty.Value
}

func addMember[T any](to partial, name string, from T, convert func(T) cty.Value) {
	if len(to.used) == 0 || slices.Contains(to.used, name) {
		to.members[name] = convert(from)
	}
}

func listFrom[T any](convert func(T) cty.Value) func([]T) cty.Value {
	return func(items []T) cty.Value { return ctyList(items, convert) }
}

func (w WorkspaceFacts) value(used []string) cty.Value {
	document := func(d Document) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"path": ctyString(d.Path), "text": ctyString(d.Text)})
	}
	object := partial{used, map[string]cty.Value{}}
	addMember(object, "root", w.Root, ctyString)
	addMember(object, "cwd", w.Cwd, ctyString)
	addMember(object, "os", w.OS, ctyString)
	addMember(object, "shell", w.Shell, ctyString)
	addMember(object, "branch", w.Branch, ctyString)
	addMember(object, "git", w.Git, cty.BoolVal)
	addMember(object, "entries", w.Entries, listFrom(ctyString))
	addMember(object, "names", w.Names, listFrom(ctyString))
	addMember(object, "status", w.Status, ctyString)
	addMember(object, "instructions", w.Instructions, listFrom(document))
	addMember(object, "memory", w.Memory, listFrom(document))
	return cty.ObjectVal(object.members)
}

func (s SessionFacts) value(used []string) cty.Value {
	skill := func(s Skill) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"name": ctyString(s.Name), "description": ctyString(s.Description), "path": ctyString(s.Path)})
	}
	agent := func(a AgentFacts) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"name": ctyString(a.Name), "description": ctyString(a.Description)})
	}
	object := partial{used, map[string]cty.Value{}}
	addMember(object, "id", s.ID, ctyString)
	addMember(object, "agent", s.Agent, ctyString)
	addMember(object, "persona", s.Persona, ctyString)
	addMember(object, "model", s.Model, ctyString)
	addMember(object, "mode", s.Mode, ctyString)
	addMember(object, "chosen_mode", s.ChosenMode, ctyString)
	addMember(object, "sandbox", string(s.Sandbox), ctyString)
	addMember(object, "date", s.Date, ctyString)
	addMember(object, "tools", s.Tools, listFrom(ctyString))
	addMember(object, "skills", s.Skills, listFrom(skill))
	addMember(object, "agents", s.Agents, listFrom(agent))
	addMember(object, "interactive", s.Interactive, cty.BoolVal)
	addMember(object, "subagent", s.Subagent, cty.BoolVal)
	addMember(object, "habits", s.Habits, cty.BoolVal)
	addMember(object, "can_search", s.SearchURL != "", cty.BoolVal)
	return cty.ObjectVal(object.members)
}

func (e HookEvent) value(args cty.Value) cty.Value {
	return cty.ObjectVal(map[string]cty.Value{
		"name":   ctyString(e.Name),
		"tool":   ctyString(e.Tool),
		"effect": ctyString(string(e.Effect)),
		"args":   args,
		"path":   ctyString(e.Path),
		"output": ctyString(e.Output),
		"ok":     cty.BoolVal(e.OK),
		"text":   ctyString(e.Text),
	})
}

func (i InvocationFacts) value() cty.Value {
	return cty.ObjectVal(map[string]cty.Value{
		"prompt":   ctyString(i.Prompt),
		"print":    cty.BoolVal(i.Print),
		"json":     cty.BoolVal(i.JSON),
		"rpc":      cty.BoolVal(i.RPC),
		"plain":    cty.BoolVal(i.Plain),
		"terminal": cty.BoolVal(i.Terminal),
	})
}
