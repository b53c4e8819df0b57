package runners_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// transcript is what testdata/editor.mjs printed.
type transcript struct {
	testing.TB
	text string
}

// edit plays steps through the official ACP SDK, with indus started away from the work.
func (p *place) edit(flags []string, steps ...string) transcript {
	p.Helper()
	server, err := filepath.EvalSymlinks(need(p, "mcp-server-everything"))
	p.must(err)
	modules, _, _ := strings.Cut(server, "@modelcontextprotocol")
	sdk := filepath.Join(modules, "@agentclientprotocol/sdk/dist/v1/stable/acp.js")
	if _, err := os.Stat(sdk); err != nil {
		p.Skip("@agentclientprotocol/sdk is not beside the MCP servers; .ci/servers installs it")
	}
	script, err := filepath.Abs("testdata/editor.mjs")
	p.must(err)
	command := p.command("node", append([]string{script, sdk, "[" + strings.Join(steps, ",") + "]", p.program, "acp"}, flags...)...)
	var complaints strings.Builder // the SDK logs each message that does not fit the protocol's schema
	command.Dir, command.Stderr = p.home, &complaints
	output, err := command.Output()
	if err != nil || complaints.Len() > 0 {
		p.Fatalf("%v\n%s\n%s", err, complaints.String(), output)
	}
	return transcript{p, string(output)}
}

// expect checks that each part is in the transcript.
func (t transcript) expect(parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(t.text, part) {
			t.Fatalf("no %s in:\n%s", part, t.text)
		}
	}
}

func step(method, params string, more ...string) string {
	return fmt.Sprintf(`{"method":%q,"params":%s%s}`, method, params, strings.Join(append([]string{""}, more...), ","))
}

func newSession(cwd string, servers ...string) string {
	return step("session/new", fmt.Sprintf(`{"cwd":%q,"mcpServers":[%s]}`, cwd, strings.Join(servers, ",")))
}

func prompt(text string, more ...string) string {
	return step("session/prompt", fmt.Sprintf(`{"prompt":[{"type":"text","text":%q}]}`, text), more...)
}

func TestAnEditorAnswersForPermission(t *testing.T) {
	for choice, written := range map[string]bool{"once": true, "deny": false, "": false} {
		p := newPlace(t, scripted(writeThenReport), nil)
		seen := p.edit(nil, newSession(p.work), step("session/set_mode", `{"modeId":"ask"}`), prompt("go", fmt.Sprintf(`"choose":%q`, choice)))
		seen.expect(`"currentModeId":"ask"`, `"kind":"allow_always"`, `+hello`, `"stopReason":"end_turn"`)
		if ids := regexp.MustCompile(`"toolCallId":"[^"]*"`).FindAllString(seen.text, -1); len(ids) != 3 || ids[0] != ids[1] {
			t.Errorf("the start, the question and the end should name one call: %q", ids)
		}
		if _, err := os.Stat(filepath.Join(p.work, "note.txt")); (err == nil) != written {
			t.Errorf("after the choice %q: %v", choice, err)
		}
	}
}

func TestAnEditorsServersAreUsed(t *testing.T) {
	p := newPlace(t, scripted(`reply {
		  call "mcp__mine__get-env" {}
		}
		reply { text = "Seen." }`), nil)
	server := fmt.Sprintf(`{"name":"mine","command":%q,"args":["stdio"],"env":[{"name":"FROM_EDITOR","value":"${kept}"}]}`, need(t, "mcp-server-everything"))
	p.edit([]string{"--yolo"}, newSession(p.work, server), prompt("go")).expect(`FROM_EDITOR\": \"${kept}`, "Seen.")
}

func TestAnEditorCancelsAndGoesOn(t *testing.T) {
	p := newPlace(t, scripted("reply {\nthinking = \"Hm.\"\ntext = \"Never.\"\ndelay = \"10m\"\n}\nreply { text = \"Again.\" }"), nil)
	seen := p.edit(nil, newSession(p.work), prompt("one", `"cancelOn":"agent_thought_chunk"`), prompt("two"), prompt("three"))
	seen.expect(`"stopReason":"cancelled"`, "Again.", `"stopReason":"end_turn"`, `"code":-32603,"message":"script/model: the script has no reply left`)
}

func TestAnEditorLoadsAStoredSession(t *testing.T) {
	p := newPlace(t, scripted(writeThenReport), nil)
	p.run("", "-p", "write a note")
	listed := p.edit(nil, step("session/list", fmt.Sprintf(`{"cwd":%q}`, p.work)))
	id := regexp.MustCompile(`"sessionId":"[^"]*"`).FindString(listed.text)
	seen := p.edit(nil, step("session/load", fmt.Sprintf(`{%s,"cwd":%q,"mcpServers":[]}`, id, p.work)))
	replayed, _, _ := strings.Cut(seen.text, `"method":"session/load"`)
	transcript{t, replayed}.expect("user_message_chunk", "write a note", `"title":"write note.txt"`, `"status":"completed"`, "Reported.")
}

func TestAnEditorHasTheCommandsChoicesAndOperations(t *testing.T) {
	p := newPlace(t, scripted(`reply { text = "Read." }`)+`
		command "keep" { action = "pin" }
		agent "other" { role = "primary" }`, map[string]string{"a b.txt": "linked words"})
	attachments := fmt.Sprintf(`{"prompt":[{"type":"text","text":"see"},{"type":"resource_link","name":"a","uri":"file://%s/a%%20b.txt"},
		{"type":"resource","resource":{"uri":"file:///unsaved","text":"embedded words"}}]}`, p.work)
	seen := p.edit(nil,
		newSession("relative"),
		newSession(p.work),
		step("session/set_config_option", `{"configId":"agent","value":"other"}`),
		step("session/prompt", attachments),
		prompt("/keep these words"),
		step("_indus/messages", "{}"),
		step("_indus/fly", "{}"),
		step("session/close", "{}"),
		prompt("too late"))
	seen.expect("cwd must be an absolute path", `"name":"keep"`, `"currentValue":"other"`, "linked words", "embedded words", `"code":-32601`, `"code":-32002`)
	answered, _, _ := strings.Cut(seen.text, `"method":"_indus/messages"`)
	transcript{t, answered}.expect("these words")
	if strings.Index(seen.text, "available_commands_update") < strings.Index(seen.text, `"sessionId"`) {
		t.Errorf("commands should be listed after their session:\n%s", seen.text)
	}
}

func TestACPAnswersBadMessagesAndGoesOnToTheEndOfItsInput(t *testing.T) {
	input := strings.Join([]string{
		"\uFEFF{oops",
		strings.Repeat("x", 11<<20),
		`{"jsonrpc":"2.0","id":1,"method":"session/prompt","params":5}`,
		"",
		`{"jsonrpc":"2.0","id":2,"method":"initialize","params":{"protocolVersion":1}}`,
	}, "\r\n")
	var codes []int
	for _, answer := range decodeLines[struct{ Error struct{ Code int } }](t, newPlace(t, "", nil).run(input, "acp")) {
		codes = append(codes, answer.Error.Code)
	}
	if slices.Sort(codes); !slices.Equal(codes, []int{-32700, -32602, -32600, 0}) {
		t.Errorf("codes %v", codes)
	}
}

func TestASubagentsQuestionReachesTheEditor(t *testing.T) {
	p := newPlace(t, scripted(`reply {
		  call "task" {
		    agent  = "refactor"
		    prompt = "write it"
		  }
		}`+writeThenReport+"\nreply { text = \"Done.\" }"), nil)
	seen := p.edit([]string{"--mode", "ask"}, newSession(p.work), prompt("go", `"choose":"once"`))
	seen.expect(`"title":"refactor: write note.txt"`, `{"permission":`, "Done.")
	if note := read(t, filepath.Join(p.work, "note.txt")); note != "hello\n" {
		t.Errorf("the note holds %q", note)
	}
}
