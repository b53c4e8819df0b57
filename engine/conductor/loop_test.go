package conductor_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"indus/engine/contract"
)

func TestEachRequestExtendsTheLastAcrossTurnsAndAResume(t *testing.T) {
	r := newRig(t, "", say("", call("look", `{"text":"a"}`), call("look", `{"text":"b"}`)), say("One."), say("Two."), say("", call("look", `{}`)), say("Three."))
	c := r.open(contract.SessionOptions{})
	equal(t, "the answer", c.submit("first", contract.StatusDone).Text, "One.")
	c.submit("second", contract.StatusDone)
	c.Close()
	if err := os.WriteFile(filepath.Join(r.config.Cwd, "made-since"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	r.open(contract.SessionOptions{Continue: true}).submit("third", contract.StatusDone)

	for n := 1; n < 5; n++ {
		last, next := r.sent(n-1), r.sent(n)
		if last.System != next.System || !reflect.DeepEqual(last.Tools, next.Tools) || !reflect.DeepEqual(last.Messages, next.Messages[:len(last.Messages)]) {
			t.Errorf("request %d does not extend the one before:\n%+v\n%+v", n, last, next)
		}
	}
	var ids []string
	for _, result := range results(r.sent(-1)) {
		ids = append(ids, result.CallID)
	}
	equal(t, "the call ids, which the provider sent all alike", strings.Join(ids, " "), "call_1 call_2 call_3")
}

func TestBadCallsAreResultsAndNothingRuns(t *testing.T) {
	cut := call("look", `{}`)
	cut.Call.Malformed = `{"path":`
	r := newRig(t, "", say("", cut, call("lok", `{}`), call("look", `{"text":["a"]}`)), say("Done."))
	r.probe = func(context.Context, *contract.Use, probeArgs) (contract.Output, error) {
		t.Error("a bad call ran")
		return contract.Output{}, nil
	}
	r.open(contract.SessionOptions{}).submit("go", contract.StatusDone)
	for i, want := range []string{"cut off", `did you mean "look"`, "text"} {
		if got := results(r.sent(1))[i]; got.OK || !strings.Contains(got.Output, want) {
			t.Errorf("result %d is %+v, want a failure that says %q", i, got, want)
		}
	}
}

func TestAToolThatPanicsOrFloodsGivesAResult(t *testing.T) {
	r := newRig(t, "", say("", call("look", `{"text":"panic"}`), call("look", `{}`)), say("Done."))
	r.probe = func(_ context.Context, _ *contract.Use, args probeArgs) (contract.Output, error) {
		if args.Text == "panic" {
			panic("oops")
		}
		return contract.Output{Text: "start\n" + strings.Repeat("middle\xff\n", 1<<17) + "end"}, nil
	}
	r.open(contract.SessionOptions{}).submit("go", contract.StatusDone)
	got := results(r.sent(1))
	equal(t, "the first result", got[0].Output, "Error: a fault in indus itself: oops. INDUS_DEBUG=1 logs where")
	if out := got[1].Output; len(out) > 40<<10 || !strings.HasPrefix(out, "start") || !strings.HasSuffix(out, "end") {
		t.Errorf("the flood became %d bytes, from %.10q", len(out), out)
	}
}

func TestAProviderThatPanicsEndsOnlyItsTurn(t *testing.T) {
	c := newRig(t, "", func(context.Context, contract.Request, contract.Emit) (contract.Reply, error) { panic("oops") }).open(contract.SessionOptions{})
	c.submit("go", contract.StatusFault)
	c.submit("again", contract.StatusDone)
}

func TestWhatASessionRunsWithIsLoggedOnce(t *testing.T) {
	c := newRig(t, "").open(contract.SessionOptions{})
	c.submit("go", contract.StatusDone)
	c.submit("again", contract.StatusDone)
	equal(t, "the entries: choices, opening and four messages", len(do(c, contract.Messages, contract.None{})), 6)
}

func TestReadsRunAtOnceAndWritesInOrder(t *testing.T) {
	r := newRig(t, "", say("",
		call("look", `{"text":"meet"}`), call("look", `{"text":"meet"}`),
		call("change", `{"text":"1"}`), call("change", `{"text":"2"}`), call("change", `{"text":"3"}`), call("look", `{"text":"4"}`),
	), say("Done."))
	var meeting sync.WaitGroup
	meeting.Add(2)
	var order string // unguarded, so that the race detector also sees any overlap
	r.probe = func(_ context.Context, _ *contract.Use, args probeArgs) (contract.Output, error) {
		if args.Text == "meet" {
			meeting.Done()
			meeting.Wait()
		} else {
			order += args.Text
		}
		return contract.Output{}, nil
	}
	r.open(contract.SessionOptions{}).submit("go", contract.StatusDone)
	equal(t, "the order", order, "1234")
}

func TestAReplyThatIsNoAnswerIsAskedForAgainTwice(t *testing.T) {
	for reply, nudge := range map[string]string{
		" \n":                                    "nudge: empty",
		`<tool_call>{"name":"look"}</tool_call>`: "nudge: markup",
		`{"name":"look","arguments":{}}`:         "nudge: markup",
	} {
		r := newRig(t, "", say(reply), say(reply), say("Done."), say(reply), say(reply), say(reply))
		c := r.open(contract.SessionOptions{})
		equal(t, "the answer", c.submit("go", contract.StatusDone).Text, "Done.")
		if got := lastText(r.sent(2)); !strings.HasSuffix(got, nudge) {
			t.Errorf("after %q the model was told %q", reply, got)
		}
		c.submit("again", contract.StatusLimit)
		equal(t, "the number of requests", len(r.requests), 6)
	}
}

func TestMarkupThatIsTalkedAboutIsAnAnswer(t *testing.T) {
	r := newRig(t, "", say("Qwen writes `<tool_call>` tags:\n```\n<tool_call>\n```"))
	r.open(contract.SessionOptions{}).submit("go", contract.StatusDone)
	equal(t, "the number of requests", len(r.requests), 1)
}

func TestTheLoopGuardNudgesThenStops(t *testing.T) {
	for _, cycle := range []int{1, 2} {
		var answers []answer
		for i := range 20 {
			answers = append(answers, say("", call("look", fmt.Sprintf(`{"text":"%d"}`, i%cycle))))
		}
		r := newRig(t, "", answers...)
		r.open(contract.SessionOptions{}).submit("go", contract.StatusLimit)
		equal(t, "the nudge", lastText(r.sent(cycle+2)), "nudge: repeating")
		equal(t, "the number of requests", len(r.requests), cycle+5)
	}
}

func steps(n int) []answer {
	var answers []answer
	for i := range n {
		answers = append(answers, say("", call("look", fmt.Sprintf(`{"text":"%d"}`, i))))
	}
	return answers
}

func TestLimitsStopATurn(t *testing.T) {
	// Each request is 1,000 tokens and one dollar.
	for name, test := range map[string]struct {
		source   string
		options  contract.SessionOptions
		requests int
		warning  string
	}{
		"max_steps":     {source: `agent "main" { max_steps = 2 }`, requests: 2},
		"--max-steps":   {source: `agent "main" { max_steps = 2 }`, options: contract.SessionOptions{MaxSteps: 3}, requests: 3},
		"dollars":       {source: "agent \"main\" {\n budget { usd = 5 }\n}", requests: 5, warning: "80% of the budget of $5 is spent."},
		"tokens":        {source: "settings {\n budget { tokens = 2500 }\n}", requests: 3, warning: "80% of the budget of 2500 tokens is spent."},
		"the tightest":  {source: "agent \"main\" {\n budget { usd = 5 }\n}", options: contract.SessionOptions{BudgetUSD: 0.5}, requests: 1},
		"with no price": {options: contract.SessionOptions{Choices: contract.Choices{Model: "fake/other"}, BudgetUSD: 1, MaxSteps: 4}, requests: 4, warning: "fake/other has no price"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, test.source, steps(10)...)
			c := r.open(test.options)
			c.submit("go", contract.StatusLimit)
			equal(t, "the number of requests", len(r.requests), test.requests)
			notices := c.all(contract.EventNotice)
			if test.warning != "" && (len(notices) != 1 || !strings.HasPrefix(notices[0].Text, test.warning)) {
				t.Errorf("the notices are %+v, want one that says %q", notices, test.warning)
			}
		})
	}
}

func hang(text string) answer {
	return func(ctx context.Context, _ contract.Request, emit contract.Emit) (contract.Reply, error) {
		emit(contract.Event{Type: contract.EventText, Delta: text})
		<-ctx.Done()
		return contract.Reply{Message: contract.Message{Parts: contract.Text(text)}}, ctx.Err()
	}
}

func TestTheTimeBudgetInterruptsARequest(t *testing.T) {
	r := newRig(t, "settings {\n budget { time = \"20ms\" }\n}", hang(""))
	outcome := r.open(contract.SessionOptions{}).submit("go", contract.StatusLimit)
	equal(t, "the error", outcome.Error, "the time budget of 20ms is spent")
}

func TestAnAbortKeepsWhatWasSaidAndNoEmptyMessage(t *testing.T) {
	r := newRig(t, "", hang(""), hang("Half a th"), say("Done."))
	c := r.open(contract.SessionOptions{})
	for range 2 {
		do(c, contract.FollowUp, input("go"))
		c.await(contract.EventText)
		do(c, contract.Abort, contract.None{})
		equal(t, "the status", c.await(contract.EventTurnEnd).Status, contract.StatusInterrupted)
	}
	c.submit("on", contract.StatusDone)
	var said []string
	for _, message := range r.sent(-1).Messages {
		if message.Role == contract.RoleAssistant {
			said = append(said, message.Text())
		}
	}
	equal(t, "what the model had said", strings.Join(said, "|"), "Half a th")
}

func TestAnAbortInAToolGivesEveryCallAResult(t *testing.T) {
	r := newRig(t, "", say("", call("change", `{"text":"slow"}`), call("change", `{}`)), say("Done."))
	r.probe = func(ctx context.Context, use *contract.Use, args probeArgs) (contract.Output, error) {
		equal(t, "the call that ran", args.Text, "slow")
		use.Caller.Progress("so far")
		<-ctx.Done()
		return contract.Output{Text: "so far"}, ctx.Err()
	}
	c := r.open(contract.SessionOptions{})
	do(c, contract.Steer, input("go"))
	c.await(contract.EventToolOutput)
	equal(t, "the call under way", do(c, contract.State, contract.None{}).Open[0].ID, "call_1")
	do(c, contract.Abort, contract.None{})
	c.await(contract.EventTurnEnd)
	c.submit("on", contract.StatusDone)
	got := results(r.sent(1))
	equal(t, "the first result", got[0].Output, "so far\n\nError: interrupted before it finished")
	equal(t, "the second result", got[1].Output, "Error: interrupted before it finished")
}

func TestAnOverflowIsCompactedAndRetriedOnce(t *testing.T) {
	overflow := func(context.Context, contract.Request, contract.Emit) (contract.Reply, error) {
		return contract.Reply{}, &contract.Fault{Class: contract.FaultOverflow, Message: "too long"}
	}
	r := newRig(t, "", slices.Concat(steps(6), []answer{overflow, say("Done.")}, steps(6), []answer{overflow, overflow})...)
	r.probe = func(_ context.Context, _ *contract.Use, args probeArgs) (contract.Output, error) {
		return contract.Output{Text: strings.Repeat("word "+args.Text, 3000)}, nil
	}
	c := r.open(contract.SessionOptions{})
	c.submit("go", contract.StatusDone)
	if outcome := c.submit("more", contract.StatusFault); !strings.Contains(outcome.Error, "too long") {
		t.Errorf("the error is %q", outcome.Error)
	}
	equal(t, "the number of requests", len(r.requests), 16)
	equal(t, "the number of compactions", len(c.all(contract.EventCompacted)), 2)
}

func TestASummaryIsAnnouncedBeforeItIsAskedFor(t *testing.T) {
	long := say(strings.Repeat("A long answer. ", 2000))
	c := newRig(t, "", long, long, long).open(contract.SessionOptions{})
	for range 3 {
		c.submit("go", contract.StatusDone)
		c.await(contract.EventTurnEnd)
	}
	do(c, contract.Compact, contract.TextParams{})
	equal(t, "the notice", c.await(contract.EventNotice).Text, "Summarising the history to make room…")
	c.await(contract.EventCompacted)
}

func TestAServerThatCutsThePromptIsReportedOnce(t *testing.T) {
	r := newRig(t, "", say("One."), say("Two."), say("Three."))
	c := r.open(contract.SessionOptions{})
	c.submit("short", contract.StatusDone)
	c.submit(strings.Repeat("many words ", 4000), contract.StatusDone)
	c.submit("short", contract.StatusDone)
	if notices := c.all(contract.EventNotice); len(notices) != 1 || !strings.Contains(notices[0].Text, "set context in the model block") {
		t.Errorf("the notices are %+v", notices)
	}
}

func TestAPipelineDecidesWhatARequestHolds(t *testing.T) {
	r := newRig(t, "pipeline \"bare\" { stages = [\"model\"] }\nagent \"main\" { pipeline = pipeline.bare }", say("Done."))
	r.open(contract.SessionOptions{}).submit("go", contract.StatusDone)
	if request := r.sent(0); request.System != "" || len(request.Tools) > 0 {
		t.Errorf("the request is %+v", request)
	}
}
