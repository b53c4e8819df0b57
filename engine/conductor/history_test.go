package conductor_test

import (
	"context"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"indus/engine/contract"
)

func TestAForkOfABranchRepeatsNoCallID(t *testing.T) {
	look := say("", call("look", `{}`))
	r := newRig(t, "", look, say("One."), look, say("Two."), look, say("Three."))
	c := r.open(contract.SessionOptions{})
	c.submit("first", contract.StatusDone)
	do(c, contract.Branch, contract.EntryParams{})
	c.submit("instead", contract.StatusDone)
	do(c, contract.Fork, contract.ForkParams{})
	c.submit("aside", contract.StatusDone)
	sent := results(r.sent(-1))
	equal(t, "the ids", sent[0].CallID+" "+sent[1].CallID, "call_2 call_3")
}

func TestAnotherAgentBringsItsModelToAResumedSession(t *testing.T) {
	r := newRig(t, `agent "other" { model = "fake/patcher" }`, say("One."))
	c := r.open(contract.SessionOptions{})
	c.submit("go", contract.StatusDone)
	c.Close()
	c = r.open(contract.SessionOptions{Continue: true, Choices: contract.Choices{Agent: "other"}})
	equal(t, "the model", do(c, contract.State, contract.None{}).Model, "fake/patcher")
}

func TestAnUnsavedRunRemovesItsOwnSpilledOutputAndNoOther(t *testing.T) {
	look := say("", call("look", `{}`))
	r := newRig(t, "", look, say("One."), look, say("Two."))
	r.probe = func(context.Context, *contract.Use, probeArgs) (contract.Output, error) {
		return contract.Output{Text: strings.Repeat("line\n", 20000)}, nil
	}
	spilled := func() int {
		files, _ := filepath.Glob(filepath.Join(r.config.Dirs.Data, "spill", "*", "*"))
		return len(files)
	}
	c := r.open(contract.SessionOptions{})
	c.submit("go", contract.StatusDone)
	c.Close()
	c = r.open(contract.SessionOptions{Continue: true, Unsaved: true})
	c.submit("again", contract.StatusDone)
	equal(t, "the files during the run", spilled(), 2)
	c.Close()
	equal(t, "the files after it", spilled(), 1)
}

func TestAnUnsavedRunGoesOnFromASavedSessionAndLeavesItAlone(t *testing.T) {
	r := newRig(t, "", say("One."), say("Two."))
	saved := r.open(contract.SessionOptions{})
	saved.submit("first", contract.StatusDone)
	r.open(contract.SessionOptions{Continue: true, Unsaved: true}).submit("second", contract.StatusDone)
	equal(t, "the messages sent", len(r.sent(1).Messages), 3)
	saved.Close()
	equal(t, "the messages kept", len(do(r.open(contract.SessionOptions{Continue: true}), contract.Tree, contract.None{})), 2)
}

func TestAnEmptyListIsNoParameters(t *testing.T) {
	c := newRig(t, "").open(contract.SessionOptions{})
	if _, err := c.Do(t.Context(), string(contract.State), json.RawMessage("[]")); err != nil {
		t.Error(err)
	}
}
