package conductor_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"indus/dsl"
	"indus/engine/contract"
)

// held returns an answer that waits for release.
func held(then answer) (waiting answer, release func()) {
	gate := make(chan struct{})
	return func(ctx context.Context, request contract.Request, emit contract.Emit) (contract.Reply, error) {
		emit(contract.Event{Type: contract.EventThinking, Delta: "…"})
		<-gate
		return then(ctx, request, emit)
	}, func() { close(gate) }
}

func TestSteeringJoinsTheTurnAndAFollowUpBeginsTheNext(t *testing.T) {
	first, release := held(say("One."))
	r := newRig(t, "", first, say("Two."), say("Three."))
	c := r.open(contract.SessionOptions{})
	do(c, contract.Steer, input("begin"))
	c.await(contract.EventThinking)

	if _, err := contract.Submit.Call(t.Context(), c, input("rude")); !errors.Is(err, contract.ErrBusy) {
		t.Errorf("a submit during a turn gave %v", err)
	}
	do(c, contract.FollowUp, input("later"))
	do(c, contract.Steer, input("now"))
	do(c, contract.Steer, input("regretted"))
	equal(t, "what was taken back", do(c, contract.Dequeue, contract.IDParams{}).Input[0].Text, "regretted")
	release()

	equal(t, "the steering", c.await(contract.EventInput).Input, "now")
	c.await(contract.EventTurnEnd)
	equal(t, "the next turn", c.await(contract.EventTurnStart).Input, "later")
	c.await(contract.EventTurnEnd)
	equal(t, "the second request's end", lastText(r.sent(1)), "now")
	equal(t, "the third request's end", lastText(r.sent(2)), "later")
}

func TestAnAbortHandsBackWhatWasWaiting(t *testing.T) {
	r := newRig(t, "", hang("x"))
	c := r.open(contract.SessionOptions{})
	do(c, contract.Steer, input("begin"))
	c.await(contract.EventText)
	do(c, contract.FollowUp, input("later"))
	equal(t, "what came back", do(c, contract.Abort, contract.None{})[0].Input[0].Text, "later")
	c.await(contract.EventTurnEnd)
	equal(t, "busy", do(c, contract.State, contract.None{}).Busy, false)
}

func TestOperationsRefuseWhatTheyCannotRead(t *testing.T) {
	c := newRig(t, "").open(contract.SessionOptions{})
	for _, test := range []struct {
		operation, params string
		want              error
	}{
		{"fly", `{}`, contract.ErrUnknownOperation},
		{"submit", `{"inptu":"x"}`, contract.ErrBadParams},
		{"submit", `{"input":"  "}`, contract.ErrBadParams},
		{"submit", `{"input":[{"type":"result","result":{}}]}`, contract.ErrBadParams},
		{"submit", `{"input":"/nonsense"}`, contract.ErrBadParams},
		{"set_agent", `{"agent":"helper"}`, contract.ErrBadParams},
		{"set_mode", `{"mode":"opne"}`, contract.ErrBadParams},
		{"set_thinking", `{"level":"lots"}`, contract.ErrBadParams},
		{"answer", `{"id":"ask_9","value":"once"}`, contract.ErrNotFound},
		{"undo", `null`, contract.ErrNotFound},
	} {
		if _, err := c.Do(t.Context(), test.operation, json.RawMessage(test.params)); !errors.Is(err, test.want) {
			t.Errorf("%s %s gave %v, want %v", test.operation, test.params, err, test.want)
		}
	}
}

func TestCommandsExpandAndBorrowTheirAgentForOneTurn(t *testing.T) {
	r := newRig(t, `
command "audit" {
  aliases = ["au"]
  agent   = agent.helper
  prompt  = "Audit ${args.list[0]}."
}
command "keep" { action = "pin" }
`, say("One."), say("Two."))
	c := r.open(contract.SessionOptions{})
	c.submit(`/au "a b" c`, contract.StatusDone)
	equal(t, "the prompt", lastText(r.sent(0)), "Audit a b.")
	equal(t, "its briefing", r.sent(0).System, "Helper persona.")

	c.submit("/usr/bin/x fails", contract.StatusDone)
	equal(t, "a path", lastText(r.sent(1)), "/usr/bin/x fails")
	equal(t, "the next briefing", r.sent(1).System, "Main persona.")
	equal(t, "an action's answer", c.submit("/keep tabs only", contract.StatusDone).Text, "1. tabs only")
}

func TestAReloadAppliesAndABadOneLeavesTheOldProgram(t *testing.T) {
	r := newRig(t, "", say("One."), say("Two."))
	c := r.open(contract.SessionOptions{})
	r.configure(`agent "main" { prompt = "Changed." }`)
	do(c, contract.Reload, contract.None{})
	c.submit("go", contract.StatusDone)

	r.configure(`agent "main" { promt = "Broken." }`)
	if _, err := contract.Reload.Call(t.Context(), c, contract.None{}); err == nil || !strings.Contains(err.Error(), "promt") {
		t.Errorf("the reload gave %v", err)
	}
	c.submit("go", contract.StatusDone)
	equal(t, "the briefings", r.sent(0).System+r.sent(1).System, "Changed.Changed.")
}

func TestAFinalSettingCannotBeSwitched(t *testing.T) {
	c := newRig(t, "settings {\n mode = mode.careful\n final = true\n}").open(contract.SessionOptions{})
	if _, err := contract.SetMode.Call(t.Context(), c, contract.ModeParams{Mode: "open"}); err == nil {
		t.Error("the mode was switched")
	}
}

func TestAResumeKeepsTheModelAndNotTheMode(t *testing.T) {
	r := newRig(t, `settings { mode = mode.careful }`, say("One."))
	c := r.open(contract.SessionOptions{Choices: contract.Choices{Mode: "open"}})
	c.submit("go", contract.StatusDone)
	id := do(c, contract.SetModel, contract.ModelParams{Model: "patcher"}).Session
	c.Close()
	state := do(r.open(contract.SessionOptions{Resume: id}), contract.State, contract.None{})
	equal(t, "the choices", state.Choices, contract.Choices{Agent: "main", Model: "fake/patcher", Mode: "careful"})
}

func TestBranchForkAndNewChangeWhatIsSent(t *testing.T) {
	r := newRig(t, "", say("One."), say("Two."), say("Other."), say("Forked."), say("Fresh."))
	c := r.open(contract.SessionOptions{})
	c.submit("first", contract.StatusDone)
	c.submit("second", contract.StatusDone)
	original := do(c, contract.Branch, contract.EntryParams{Entry: do(c, contract.Tree, contract.None{})[1].ID}).Session
	c.submit("instead", contract.StatusDone)
	if do(c, contract.Fork, contract.ForkParams{}).Session == original {
		t.Error("the fork has the original's id")
	}
	c.submit("aside", contract.StatusDone)
	do(c, contract.New, contract.None{})
	c.submit("anew", contract.StatusDone)

	for n, want := range map[int]string{2: "first One. instead", 3: "first One. instead Other. aside", 4: "anew"} {
		var texts []string
		for _, message := range r.sent(n).Messages {
			texts = append(texts, message.Text())
		}
		equal(t, "a request", strings.Join(texts, " "), want)
	}
	do(c, contract.Resume, contract.SessionParams{Session: original})
	equal(t, "the original's messages", len(do(c, contract.Tree, contract.None{})), 6)
}

func TestASessionIsTitledOnceAndWithoutTools(t *testing.T) {
	r := newRig(t, "", say("One."), say("Two."))
	c := r.open(contract.SessionOptions{Interactive: true})
	c.submit("first", contract.StatusDone)
	equal(t, "the title", c.await(contract.EventTitle).Text, "An aside")
	c.submit("second", contract.StatusDone)
	c.Close()
	equal(t, "the number of requests for it", len(r.asides), 1)
	equal(t, "its tools", len(r.asides[0].Tools), 0)
}

func TestCloseInterruptsAnOperationAndWaitsForIt(t *testing.T) {
	r := newRig(t, "provider \"near\" {\nextends = provider.fake\ndiscover = true\n}")
	c := r.open(contract.SessionOptions{})
	began := make(chan struct{})
	var interrupted atomic.Bool
	r.list = func(ctx context.Context) ([]dsl.Model, error) {
		close(began)
		<-ctx.Done()
		interrupted.Store(true)
		return nil, ctx.Err()
	}
	go func() { _, _ = contract.Models.Call(t.Context(), c, contract.ListParams{All: true}) }()
	<-began
	equal(t, "the error of Close", c.Close(), nil)
	equal(t, "the operation's being over", interrupted.Load(), true)
}

func TestATurnThatCloseInterruptsHasItsOutcome(t *testing.T) {
	c := newRig(t, "", func(ctx context.Context, _ contract.Request, emit contract.Emit) (contract.Reply, error) {
		emit(contract.Event{Type: contract.EventThinking, Delta: "…"})
		<-ctx.Done()
		return contract.Reply{}, ctx.Err()
	}).open(contract.SessionOptions{})
	go func() {
		c.await(contract.EventThinking)
		c.Close()
	}()
	c.submit("go", contract.StatusInterrupted)
}
