package conductor_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"indus/engine/contract"
)

var careful = contract.SessionOptions{Choices: contract.Choices{Mode: "careful"}, Interactive: true}

func TestAnswersToAPermission(t *testing.T) {
	change := say("", call("change", `{"path":"a.txt"}`))
	for answer, want := range map[string]struct {
		asks   int
		output string
	}{
		"once":        {2, "saw a.txt"},
		"session":     {1, "saw a.txt"},
		"deny":        {2, "Error: denied by the user"},
		"use the API": {2, "Error: denied by the user, who says: use the API"},
	} {
		r := newRig(t, "", change, change, say("Done."))
		c := r.open(careful)
		do(c, contract.Steer, input("go"))
		for range want.asks {
			ask := c.await(contract.EventAsk)
			equal(t, "the options", strings.Join(ask.Options, " "), "once session always deny")
			do(c, contract.Answer, contract.AnswerParams{ID: ask.ID, Value: answer})
		}
		c.await(contract.EventTurnEnd)
		for _, result := range results(r.sent(2)) {
			equal(t, "after "+answer+", a result", result.Output, want.output)
		}
	}
}

func TestAlwaysOutlastsTheSession(t *testing.T) {
	change := say("", call("change", `{"path":"a.txt"}`))
	r := newRig(t, "", change, say("Done."), change, say("Done."))
	c := r.open(careful)
	do(c, contract.Steer, input("go"))
	do(c, contract.Answer, contract.AnswerParams{ID: c.await(contract.EventAsk).ID, Value: contract.AnswerAlways})
	c.await(contract.EventTurnEnd)
	outcome := r.open(contract.SessionOptions{Choices: careful.Choices}).submit("go", contract.StatusDone)
	equal(t, "the denials of the next session", len(outcome.Denied), 0)
}

func TestAnAbortWithdrawsAQuestion(t *testing.T) {
	c := newRig(t, "", say("", call("change", `{"path":"a.txt"}`))).open(careful)
	do(c, contract.Steer, input("go"))
	ask := c.await(contract.EventAsk)
	do(c, contract.Abort, contract.None{})
	equal(t, "the question that ended", c.await(contract.EventAnswered).ID, ask.ID)
	equal(t, "the call's success", c.await(contract.EventToolEnd).OK, false)
}

func TestAClientGetsTheLogsCopyOfAnOutput(t *testing.T) {
	r := newRig(t, "", say("", call("change", `{"path":"a.txt"}`)), say("Done."))
	c := r.open(contract.SessionOptions{})
	do(c, contract.Steer, input("go"))
	shown := c.await(contract.EventToolEnd).Output
	c.await(contract.EventTurnEnd)
	equal(t, "the output", shown, "saw a.txt")
	equal(t, "its address", unsafe.StringData(shown), unsafe.StringData(results(r.sent(1))[0].Output))
}

func TestAStandInIsJudgedAsTheToolThatItReplaces(t *testing.T) {
	r := newRig(t, "rule \"no\" {\n decision = \"deny\"\n tools = [tool.change]\n}", say("", call("patch", `{}`)), say("Done."))
	outcome := r.open(contract.SessionOptions{Choices: contract.Choices{Model: "fake/patcher"}}).submit("go", contract.StatusDone)
	equal(t, "the tools", r.sent(0).Tools[0].Name+" "+r.sent(0).Tools[1].Name, "look patch")
	equal(t, "the denials", len(outcome.Denied), 1)
}

func TestAnAgentsModeOnlyTightensAndLendsNoName(t *testing.T) {
	r := newRig(t, `
agent "main" { mode = mode.open }
section "mode" { text = session.mode }
`, say("", call("change", `{}`)), say("Done."))
	outcome := r.open(contract.SessionOptions{Choices: contract.Choices{Mode: "frozen"}}).submit("go", contract.StatusDone)
	equal(t, "the denials", len(outcome.Denied), 1)
	equal(t, "the briefing", r.sent(0).System, "frozen\n\nMain persona.")
}

func TestRulesBindAttachments(t *testing.T) {
	r := newRig(t, "rule \"no\" {\n decision = \"deny\"\n paths = [\"secret.txt\"]\n}", say("Done."))
	for _, name := range []string{"secret.txt", "open file.txt", "plain.txt"} {
		if err := os.WriteFile(filepath.Join(r.config.Cwd, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r.open(contract.SessionOptions{}).submit(`See @secret.txt, @"open file.txt" and (@plain.txt). Mail a@plain.txt @nobody`, contract.StatusDone)
	var attached []string
	for _, part := range r.sent(0).Messages[0].Parts[1:] {
		attached = append(attached, part.Text[strings.Index(part.Text, "saw "):])
	}
	equal(t, "the attachments", strings.Join(attached, "|"), "saw open file.txt|saw plain.txt")
}

var delegate = say("", call("look", `{"text":"delegate"}`))

func TestASubagentIsBoundByItsCallersModeAndRules(t *testing.T) {
	for name, source := range map[string]string{
		"mode": `agent "main" { mode = mode.frozen }`,
		"rule": "rule \"no\" {\n decision = \"deny\"\n effects = [\"write\"]\n when = session.agent == \"main\"\n}",
		"ask":  `settings { mode = mode.careful }`,
	} {
		r := newRig(t, source, delegate, say("", call("change", `{}`)), say("Could not."), say("Done."))
		r.delegating()
		outcome := r.open(contract.SessionOptions{}).submit("go", contract.StatusDone)
		equal(t, "under a "+name+", the denials", len(outcome.Denied), 1)
		equal(t, "the subagent's whole history", len(r.sent(1).Messages), 1)
		equal(t, "its prompt, which is no command", lastText(r.sent(1)), "/help with @this")
		equal(t, "its report", results(r.sent(3))[0].Output, "done: Could not.")
	}
}

func TestASubagentsEventsAndQuestionsReachTheClient(t *testing.T) {
	r := newRig(t, "", delegate, say("", call("change", `{}`)), say("Changed."), say("Done."))
	r.delegating()
	c := r.open(careful)
	root := c.await(contract.EventSessionStart).Session
	do(c, contract.Steer, input("go"))
	equal(t, "the call that began it", c.await(contract.EventSessionStart).ID, "call_1")
	ask := c.await(contract.EventAsk)
	equal(t, "who asks", ask.Agent+" under "+ask.Parent, "helper under "+root)
	do(c, contract.Answer, contract.AnswerParams{ID: ask.ID, Value: contract.AnswerOnce})
	equal(t, "the first turn to end", c.await(contract.EventTurnEnd).Parent, root)
	c.await(contract.EventTurnEnd)
	equal(t, "the session's cost", do(c, contract.State, contract.None{}).CostUSD, 4.0)
}

func TestASubagentSpendsItsCallersBudget(t *testing.T) {
	r := newRig(t, "", append([]answer{delegate}, steps(10)...)...)
	r.delegating()
	outcome := r.open(contract.SessionOptions{BudgetUSD: 3}).submit("go", contract.StatusLimit)
	equal(t, "the cost", outcome.CostUSD, 3.0)
}

func TestDelegationIsLimitedInDepthAndNumber(t *testing.T) {
	r := newRig(t, "", delegate, delegate, say("A."), delegate, say("B."), delegate, say("C."), delegate, say("Done."))
	r.delegating()
	r.open(contract.SessionOptions{}).submit("go", contract.StatusDone)
	if deeper := results(r.sent(2))[0]; deeper.OK {
		t.Errorf("a subagent delegated: %+v", deeper)
	}
	if fourth := results(r.sent(-1))[3]; !strings.Contains(fourth.Output, "all of its 3 subagents") {
		t.Errorf("the fourth delegation gave %+v", fourth)
	}
}

func TestTheStepLimitOfARunBindsItsSubagents(t *testing.T) {
	r := newRig(t, "", say("", call("look", `{"text":"delegate"}`)),
		say("", call("look", `{"text":"a"}`)), say("", call("look", `{"text":"b"}`)), say("Done."))
	r.delegating()
	r.open(contract.SessionOptions{MaxSteps: 2}).submit("go", contract.StatusDone)
	equal(t, "the subagent's end", results(r.sent(3))[0].Output, "limit: ")
}

func TestAModelWithoutAPriceIsReportedOnceInASession(t *testing.T) {
	r := newRig(t, "agent \"helper\" {\n budget { usd = 1 }\n}", say("", call("look", `{"text":"delegate"}`)), say("Helped."), say("Done."))
	r.delegating()
	c := r.open(contract.SessionOptions{Choices: contract.Choices{Model: "fake/patcher"}, BudgetUSD: 1})
	c.submit("go", contract.StatusDone)
	equal(t, "the number of warnings", len(c.all(contract.EventNotice)), 1)
}

func TestAFolderIsRememberedOnlyOnceItHasInstructions(t *testing.T) {
	look := say("", call("look", `{"path":"deep/a.txt"}`))
	r := newRig(t, "", look, say("Done."), look, say("Done."), look, say("Done."))
	c := r.open(contract.SessionOptions{})
	c.submit("before the folder exists", contract.StatusDone)

	deep := filepath.Join(r.config.Cwd, "deep")
	if err := errors.Join(os.Mkdir(deep, 0o700), os.WriteFile(filepath.Join(deep, "AGENTS.md"), []byte("Use tabs."), 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, prompt := range []string{"once it has instructions", "and again"} {
		c.submit(prompt, contract.StatusDone)
		sent, err := json.Marshal(r.sent(-1).Messages)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, prompt+", the times that they are given", strings.Count(string(sent), "Use tabs."), 1)
	}
}
