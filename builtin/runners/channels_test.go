package runners_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"indus/engine/contract"
)

// fullRun delegates to two subagents at once, which use an MCP server and gopls, and then makes a faulty edit.
func fullRun(t *testing.T) *place {
	need(t, "mcp-server-everything")
	need(t, "gopls")
	return newPlace(t, scripted(`
		reply {
		  match = "look into it"
		  call "task" {
		    agent  = "adder"
		    prompt = "add the numbers"
		  }
		  call "task" {
		    agent  = "explore"
		    prompt = "find the function"
		  }
		}
		reply {
		  match = "add the numbers"
		  call "mcp__everything__get-sum" {
		    a = 2
		    b = 40
		  }
		}
		reply {
		  match = "add the numbers"
		  text  = "Added."
		}
		reply {
		  match = "find the function"
		  call "lsp" {
		    action = "definition"
		    path   = "main.go"
		    line   = 3
		    symbol = "answer"
		  }
		}
		reply {
		  match = "find the function"
		  text  = "Found."
		}
		reply {
		  match = "look into it"
		  call "edit" {
		    path     = "main.go"
		    old_text = "return 42"
		    new_text = "return missing"
		  }
		}
		reply {
		  match = "look into it"
		  text  = "All done."
		}`)+`
		agent "adder" {
		  description = "Adds."
		  role        = "subagent"
		  tools       = [mcp.everything]
		}
		mcp "everything" {
		  run     = ["mcp-server-everything"]
		  effect  = "read"
		  timeout = "2m"
		}
		lsp "go" { timeout = "2m" }
		tool "question" { enabled = false }
	`, map[string]string{
		"go.mod":  "module example\n\ngo 1.22\n",
		"main.go": "package main\n\nfunc main() { answer() }\n\nfunc answer() int { return 42 }\n",
	})
}

var fullRunShows = []string{"The sum of 2 and 40 is 42", "main.go:5: func answer() int", "error: undefined: missing", "All done."}

// story puts events in a form that runs can be compared in. Agents that work at once have no order between
// them, and nor do the calls of one reply; ids, paths and token counts differ; the title comes when it likes.
func story(t *testing.T, p *place, events []contract.Event) string {
	agents := map[string][]string{}
	var last uint64
	for _, event := range events {
		if event.Seq != last+1 {
			t.Errorf("event %d follows %d", event.Seq, last)
		}
		last = event.Seq
		agent := "main"
		if event.Parent != "" {
			agent = event.Agent
		}
		switch event.Type {
		case contract.EventTitle, contract.EventUsage, contract.EventResult:
			continue
		case contract.EventToolStart, contract.EventToolEnd:
			agent += " " + event.ID
		}
		event.Session, event.Parent, event.Seq = "", "", 0
		line, err := json.Marshal(event)
		p.must(err)
		agents[agent] = append(agents[agent], strings.ReplaceAll(string(line), p.work, ""))
	}
	var text strings.Builder
	for _, agent := range slices.Sorted(maps.Keys(agents)) {
		fmt.Fprintf(&text, "%s:\n%s\n", agent, strings.Join(agents[agent], "\n"))
	}
	return text.String()
}

type rpcMessage struct {
	Params *contract.Event
	Result contract.Outcome
}

// submitOverRPC writes one request and ends the input.
func submitOverRPC(p *place, input string, flags ...string) (outcome contract.Outcome, events []contract.Event) {
	request := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"submit","params":{"input":%q}}`, input)
	for _, message := range decodeLines[rpcMessage](p, p.run(request, append(flags, "--rpc")...)) {
		if message.Params != nil {
			events = append(events, *message.Params)
		} else {
			outcome = message.Result
		}
	}
	return outcome, events
}

func TestEveryChannelTellsTheSameStory(t *testing.T) {
	const input = "look into it"
	p := fullRun(t)
	want := story(t, p, decodeLines[contract.Event](t, p.run("", "--json", input)))
	for _, part := range fullRunShows {
		if !strings.Contains(want, part) {
			t.Fatalf("the one-shot run lacks %q:\n%s", part, want)
		}
	}
	for name, run := range map[string]func(*place) (contract.Outcome, []contract.Event){
		"JSON-RPC": func(p *place) (contract.Outcome, []contract.Event) { return submitOverRPC(p, input) },
		"HTTP": func(p *place) (contract.Outcome, []contract.Event) {
			server := p.serve()
			return server.turn(server.open(""), input)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := fullRun(t)
			outcome, events := run(p)
			if got := story(t, p, events); got != want || outcome.Text != "All done." {
				t.Errorf("%+v\n%s", outcome, udiff.Unified("one-shot", name, want, got))
			}
		})
	}
	t.Run("ACP", func(t *testing.T) {
		p := fullRun(t)
		seen := p.edit(nil, newSession(p.work), prompt(input))
		seen.expect(append(fullRunShows, `"title":"explore: lsp definition · main.go · answer"`, `"stopReason":"end_turn"`)...)
	})
}

const writeThenReport = `
	reply {
	  call "write" {
	    path    = "note.txt"
	    content = "hello\n"
	  }
	}
	reply { text = "Reported." }`

func TestAQuestionThatNobodyCanAnswerIsDenied(t *testing.T) {
	outcome, _ := submitOverRPC(newPlace(t, scripted(writeThenReport), nil), "go", "--mode", "ask")
	if outcome.Status != contract.StatusDone || len(outcome.Denied) != 1 {
		t.Errorf("over JSON-RPC, after the input ended: %+v", outcome)
	}
	server := newPlace(t, scripted(writeThenReport), nil).serve()
	outcome, _ = server.turn(server.open(`{"mode":"ask","interactive":false}`), "go")
	if outcome.Status != contract.StatusDone || len(outcome.Denied) != 1 {
		t.Errorf("over HTTP: %+v", outcome)
	}
}

func TestTheAgentsCommandsDoNotGetTheToken(t *testing.T) {
	server := newPlace(t, scripted(""), nil).serve()
	result := post[contract.Result](server, server.open("")+"/shell", `{"command":"env"}`)
	if !strings.Contains(result.Output, "INDUS_HOME=") || strings.Contains(result.Output, "secret-token") {
		t.Errorf("the environment: %s", result.Output)
	}
}

func TestAClosedSessionCanBeResumedOverHTTP(t *testing.T) {
	server := newPlace(t, scripted(`reply { text = "Noted." }`), nil).serve()
	session := server.open("")
	server.turn(session, "remember this")
	again := server.open(fmt.Sprintf(`{"session":%q}`, strings.TrimPrefix(session, "/sessions/")))
	if messages := post[json.RawMessage](server, again+"/messages", ""); again != session || !strings.Contains(string(messages), "Noted.") {
		t.Errorf("%s came back as %s, with %s", session, again, messages)
	}
	next := post[contract.Snapshot](server, session+"/new", "").Session
	if state := post[contract.Snapshot](server, "/sessions/"+next+"/snapshot", ""); "/sessions/"+state.Session == session {
		t.Errorf("new kept the id %s", state.Session)
	}
}

func TestAReaderThatClosesThePipeEndsRPCQuietly(t *testing.T) {
	p := newPlace(t, scripted("reply {\ntext = \""+strings.Repeat("word ", 6000)+"\"\ndelay = \"10m\"\n}"), nil)
	command := p.command(p.program, "--rpc")
	var stderr strings.Builder
	command.Stderr = &stderr
	stdin, _ := command.StdinPipe()
	stdout, _ := command.StdoutPipe()
	p.must(command.Start())
	fmt.Fprintln(stdin, `{"jsonrpc":"2.0","id":1,"method":"submit","params":{"input":"talk"}}`)
	_, err := io.ReadFull(stdout, make([]byte, 1))
	p.must(err)
	stdout.Close()
	if err := command.Wait(); err != nil || stderr.Len() > 0 {
		t.Errorf("%v, with %q", err, stderr.String())
	}
}
