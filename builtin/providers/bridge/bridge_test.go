//go:build unix

package bridge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"indus/dsl"
	"indus/dsl/dsltest"
	"indus/engine/contract"
	"indus/engine/process"
)

func TestMain(m *testing.M) {
	process.Reexec()
	os.Exit(m.Run())
}

var (
	auto = dsl.Mode{Read: dsl.Allow, Write: dsl.Allow, Exec: dsl.Allow, Network: dsl.Ask, Outside: dsl.Ask, Sandbox: dsl.SandboxWorkspace}
	ask  = dsl.Mode{Read: dsl.Allow, Write: dsl.Ask, Exec: dsl.Ask, Network: dsl.Ask, Outside: dsl.Ask, Sandbox: dsl.SandboxWorkspace}
	plan = dsl.Mode{Read: dsl.Allow, Write: dsl.Deny, Exec: dsl.Allow, Network: dsl.Ask, Outside: dsl.Ask, Sandbox: dsl.SandboxReadOnly}
	yolo = dsl.Mode{Read: dsl.Allow, Write: dsl.Allow, Exec: dsl.Allow, Network: dsl.Allow, Outside: dsl.Allow, Sandbox: dsl.SandboxOff}
)

// What each CLI prints for a turn that says "Looking.", runs a command that prints "hi", and says "Done.".
var turns = map[string]string{
	"claude": `{"type":"system","subtype":"init","session_id":"c-1","message":"not an object"}
a stray line
{"type":"stream_event","event":{"type":"message_start"}}
{"type":"stream_event","event":{"type":"content_block_delta","delta":{"text":"Looking."}}}
{"type":"assistant","message":{"content":[{"type":"text","text":"Looking."},{"type":"tool_use","id":"t1","name":"Bash","input":{"command":"echo hi"}}]}}
{"type":"stream_event","parent_tool_use_id":"t1","event":{"type":"content_block_delta","delta":{"text":"a subagent"}}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t1","content":[{"type":"text","text":"hi"}]}]}}
{"type":"stream_event","event":{"type":"message_start"}}
{"type":"stream_event","event":{"type":"content_block_delta","delta":{"text":"Done."}}}
{"type":"result","result":"Done.","session_id":"c-1","total_cost_usd":0.25,"usage":{"input_tokens":70,"cache_read_input_tokens":30,"output_tokens":9}}
`,
	"codex": `{"type":"thread.started","thread_id":"c-1"}
a stray line
{"type":"turn.started"}
{"type":"item.completed","item":{"id":"i0","type":"agent_message","text":"Looking."}}
{"type":"item.started","item":{"id":"t1","type":"command_execution","command":"echo hi","status":"in_progress"}}
{"type":"item.completed","item":{"id":"i1","type":"error","message":"a warning"}}
{"type":"item.completed","item":{"id":"t1","type":"command_execution","command":"echo hi","aggregated_output":"hi","status":"completed"}}
{"type":"item.completed","item":{"id":"i2","type":"agent_message","text":"Done."}}
{"type":"turn.completed","usage":{"input_tokens":100,"cached_input_tokens":30,"output_tokens":9}}
`,
}

// stand is a bridge to a shell script, which notes its arguments and input in the working folder.
type stand struct {
	*testing.T
	cli      string
	provider contract.Provider
	request  contract.Request
	events   []contract.Event
}

func newStand(t *testing.T, cli, rules string) *stand {
	program := dsltest.Load(t, fmt.Sprintf("provider \"b\" {\napi = \"bridge:%s\"\nrun = [\"sh\", \"cli\"]\n}\n%s", cli, rules))
	supervisor := process.New(process.Options{})
	t.Cleanup(func() { supervisor.Close() })
	create := map[string]func(contract.Endpoint) contract.Provider{"claude": Claude, "codex": Codex}[cli]
	s := &stand{T: t, cli: cli, provider: create(contract.Endpoint{Block: program.Providers.Get("b"), Processes: supervisor})}
	s.request = contract.Request{
		Model: contract.ModelInfo{Name: "b/default", ID: "default"}, System: "Be brief.", Session: "s1", Tools: []contract.ToolSpec{{Name: "read"}},
		Confinement: contract.Confinement{Cwd: t.TempDir(), Mode: auto, Rules: program.Rules},
	}
	s.script(turns[cli], "cat turn")
	return s
}

func eachCLI(t *testing.T, test func(s *stand)) {
	for cli := range turns {
		t.Run(cli, func(t *testing.T) { test(newStand(t, cli, "")) })
	}
}

func (s *stand) script(turn, commands string) {
	for name, text := range map[string]string{"turn": turn, "cli": `echo "$@" > args; cat > input; ` + commands} {
		if err := os.WriteFile(filepath.Join(s.request.Confinement.Cwd, name), []byte(text), 0o600); err != nil {
			s.Fatal(err)
		}
	}
}

func (s *stand) say(text string) (contract.Reply, error) {
	s.request.Messages, s.events = append(s.request.Messages, contract.Message{Role: contract.RoleUser, Parts: contract.Text(text)}), nil
	reply, err := s.provider.Stream(s.Context(), s.request, func(event contract.Event) { s.events = append(s.events, event) })
	if reply.Message.Origin = s.request.Model.Name; err == nil {
		s.request.Messages = append(s.request.Messages, reply.Message)
	}
	return reply, err
}

// saw checks a file that the script wrote. A part that begins with "!" must be absent.
func (s *stand) saw(file string, parts ...string) {
	s.Helper()
	data, err := os.ReadFile(filepath.Join(s.request.Confinement.Cwd, file))
	for _, part := range parts {
		if text, absent := strings.CutPrefix(part, "!"); err != nil || strings.Contains(string(data), text) == absent {
			s.Errorf("%s should have %s: %s %v", file, part, data, err)
		}
	}
}

func (s *stand) refused(err error, says string) {
	s.Helper()
	var fault *contract.Fault
	if !errors.As(err, &fault) || fault.Class != contract.FaultFatal || !strings.Contains(fault.Message, says) {
		s.Errorf("want a fatal fault that says %q, and got %v", says, err)
	}
}

func TestATurnBecomesOurEventsAndItsLastTextTheAnswer(t *testing.T) {
	eachCLI(t, func(s *stand) {
		reply, err := s.say("--help $(touch x)")
		if err != nil || reply.Message.Text() != "Done." || reply.Spend.Usage != (contract.Usage{Input: 70, CacheRead: 30, Output: 9}) {
			s.Fatalf("got %+v, %v", reply, err)
		}
		var retold string
		for _, e := range s.events {
			retold += fmt.Sprintf("%s %s%s%s%s;", e.Type, e.Delta, e.Effect, e.Args, e.Output)
		}
		if retold != `text Looking.;tool_start exec{"command":"echo hi"};tool_end hi;text Done.;` || s.events[1].ID != s.events[2].ID || !s.events[2].OK {
			s.Errorf("got %s", retold)
		}
		s.saw("input", "Be brief.", "--help $(touch x)")
		s.saw("args", "!help", "!resume", "!--model")
	})
}

func TestALaterTurnResumesWithOnlyWhatIsNew(t *testing.T) {
	eachCLI(t, func(s *stand) {
		first, _ := s.say("first")
		s.request.Messages = append(s.request.Messages,
			contract.Message{Role: contract.RoleUser, Parts: contract.Text("an aside")},
			contract.Message{Role: contract.RoleAssistant, Parts: contract.Text("from another model")})
		s.request.Model = contract.ModelInfo{Name: "b/big", ID: "big"}
		totals := strings.NewReplacer(`:100,"cached_input_tokens":30,"output_tokens":9`, `:200,"cached_input_tokens":60,"output_tokens":18`, "0.25", "0.5")
		s.script(totals.Replace(turns[s.cli]), "cat turn")
		if second, _ := s.say("second"); second.Spend != first.Spend {
			s.Errorf("the same work used %+v, and then %+v", first.Spend, second.Spend)
		}
		s.saw("args", "resume c-1", "--model=big")
		s.saw("input", "an aside", "from another model", "second", "!first", "!Be brief.")
	})
}

func TestABranchOrAForkOrALostConversationStartsAfresh(t *testing.T) {
	for name, change := range map[string]func(s *stand){
		"branch": func(s *stand) { s.request.Messages = s.request.Messages[:2] },
		"fork":   func(s *stand) { s.request.Session = "s2" },
		"lost":   func(s *stand) { s.script(turns[s.cli], "grep -q resume args && exit 1; cat turn") },
	} {
		t.Run(name, func(t *testing.T) {
			eachCLI(t, func(s *stand) {
				_, _ = s.say("first")
				_, _ = s.say("second")
				change(s)
				if _, err := s.say("third"); err != nil {
					s.Fatal(err)
				}
				s.saw("args", "!resume")
				s.saw("input", "Be brief.", "first", "Done.", "third")
			})
		})
	}
}

func TestATurnThatFailsPartWayIsNotRunAgain(t *testing.T) {
	eachCLI(t, func(s *stand) {
		_, _ = s.say("first")
		s.script(turns[s.cli], "printf x >> runs; head -n 5 turn; echo out of luck >&2; exit 3")
		_, err := s.say("second")
		s.refused(err, "exited with 3 before the turn was over: out of luck")
		s.saw("runs", "x", "!xx")
		if last := s.events[len(s.events)-1]; last.Type != contract.EventToolEnd || last.OK {
			s.Errorf("the tool that was running ended with %+v", last)
		}

		s.script(`{"type":"result","is_error":true,"result":"Not signed in"}`+"\n"+`{"type":"turn.failed","error":{"message":"Not signed in"}}`, "cat turn")
		_, err = s.say("third")
		s.refused(err, "failed: Not signed in")
	})
}

func TestAnAbortEndsTheProgramAndKeepsItsPlace(t *testing.T) {
	eachCLI(t, func(s *stand) {
		s.script(turns[s.cli], "head -n 5 turn; sleep 600")
		ctx, cancel := context.WithCancel(s.Context())
		defer cancel()
		s.request.Messages = []contract.Message{{Role: contract.RoleUser, Parts: contract.Text("go")}}
		reply, err := s.provider.Stream(ctx, s.request, func(contract.Event) { cancel() })
		if !errors.Is(err, context.Canceled) || reply.Message.Text() != "Looking." || !strings.Contains(reply.Message.Parts[0].Opaque, "c-1") {
			s.Errorf("got %+v, %v", reply, err)
		}
	})
}

func TestModesBecomeFlags(t *testing.T) {
	const noWrites = "rule \"r\" {\ndecision = \"deny\"\neffects = [\"write\"]\n}"
	for _, test := range []struct {
		cli   string
		mode  dsl.Mode
		rules string
		args  []string
	}{
		{"claude", auto, "", []string{"dontAsk", "--setting-sources=user", "NotebookEdit,Bash --allowedTools=Edit(./**)\n", `"sandbox":{"enabled":true`}},
		{"claude", ask, "", []string{"--tools=Read,Glob,Grep\n"}},
		{"claude", plan, "", []string{"--tools=Read,Glob,Grep\n"}},
		{"claude", yolo, "", []string{"--allowedTools=Read,Glob,Grep,Edit,Write,NotebookEdit,WebFetch,WebSearch,Bash", "!sandbox"}},
		{"claude", yolo, noWrites, []string{"WebFetch", "!Edit", "!Bash"}},
		{"codex", auto, "", []string{"--sandbox workspace-write", "network_access=false", `web_search="disabled"`, "!shell_tool"}},
		{"codex", ask, "", []string{"--sandbox read-only", "--disable shell_tool"}},
		{"codex", plan, "", []string{"--sandbox read-only", "!shell_tool"}},
		{"codex", yolo, "", []string{"--sandbox danger-full-access", "!disable"}},
		{"codex", yolo, noWrites, []string{"--sandbox read-only"}},
	} {
		s := newStand(t, test.cli, test.rules)
		s.request.Confinement.Mode = test.mode
		if _, err := s.say("go"); err != nil {
			t.Fatal(err)
		}
		s.saw("args", test.args...)
	}
}

func TestAnAgentWithoutToolsLendsTheProgramNone(t *testing.T) {
	eachCLI(t, func(s *stand) {
		s.request.Confinement.Mode, s.request.Tools = yolo, nil
		_, _ = s.say("go")
		s.saw("args", map[string][]string{"claude": {"--tools=\n"}, "codex": {"read-only", "--disable shell_tool"}}[s.cli]...)
	})
}

func TestADenyRuleThatCouldNotHoldRefusesTheTurn(t *testing.T) {
	for _, test := range []struct {
		matchers string
		mode     dsl.Mode
		holds    bool
	}{
		{`commands = ["git push *"]`, auto, false},
		{`commands = ["git push *"]`, ask, true},
		{`commands = ["git push *"]` + "\nwhen = session.subagent", auto, true},
		{`paths = ["secret"]`, plan, false},
		{`paths = ["db/**"]` + "\neffects = [\"write\"]", auto, false},
		{`paths = ["db/**"]` + "\neffects = [\"write\"]", plan, true},
		{`hosts = ["example.com"]`, auto, true},
		{`hosts = ["example.com"]`, yolo, false},
	} {
		for cli := range turns {
			s := newStand(t, cli, "rule \"r\" {\ndecision = \"deny\"\n"+test.matchers+"\n}")
			s.request.Confinement.Mode = test.mode
			_, err := s.say("go")
			if _, absent := os.Stat(filepath.Join(s.request.Confinement.Cwd, "args")); (absent == nil) != test.holds {
				t.Errorf("%s with %s under %+v: ran is %t; %v", cli, test.matchers, test.mode, absent == nil, err)
			}
			if !test.holds {
				s.refused(err, `deny rule "r"`)
			}
		}
	}
}

func TestAnAskRuleThatWillNotAskIsNamed(t *testing.T) {
	s := newStand(t, "codex", "rule \"careful\" {\ndecision = \"ask\"\npaths = [\".env\"]\n}")
	if _, err := s.say("go"); err != nil || s.events[0].Type != contract.EventNotice || !strings.HasSuffix(s.events[0].Text, "careful") {
		t.Errorf("got %+v, %v", s.events, err)
	}
}
