package mcp

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"indus/engine/contract"
)

func need(t *testing.T, program string) string {
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skipf("%s is not on PATH; .ci/servers installs it", program)
	}
	return path
}

// serveEverything starts the reference server with a transport over HTTP, and returns its address.
func serveEverything(t *testing.T, transport string) string {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	must(listener.Close())
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	node := exec.Command("node", "--require", "./testdata/loopback.cjs", need(t, "mcp-server-everything"), transport)
	node.Env = []string{"PORT=" + port}
	stderr, err := node.StderrPipe()
	must(err)
	must(node.Start())
	t.Cleanup(func() {
		_ = node.Process.Kill()
		_ = node.Wait()
	})
	lines := bufio.NewReader(stderr)
	for line := ""; !strings.Contains(line, "on port"); {
		line, err = lines.ReadString('\n')
		must(err)
	}
	go func() { _, _ = io.Copy(io.Discard, lines) }()
	return "http://" + listener.Addr().String()
}

func TestTheReferenceServer(t *testing.T) {
	need(t, "mcp-server-everything")
	t.Run("stdio", func(t *testing.T) { useEverything(open(t, `mcp "s" { run = ["mcp-server-everything"] }`)) })
	t.Run("streamable HTTP", func(t *testing.T) {
		useEverything(open(t, fmt.Sprintf(`mcp "s" { url = "%s/mcp" }`, serveEverything(t, "streamableHttp"))))
	})
	t.Run("SSE", func(t *testing.T) {
		address := serveEverything(t, "sse") + "/sse"
		useEverything(open(t, fmt.Sprintf(`mcp "s" { url = %q }`, address)))
		open(t, fmt.Sprintf("mcp \"s\" {\n url = %q\n transport = \"sse\"\n}", address)).expect("echo", `{"message":"hi"}`, "hi")
	})
}

func useEverything(b *bench) {
	t := b.t
	b.expect("get-sum", `{"a":2,"b":"40"}`, "42")
	_, err := b.call("get-sum", `{"a":2}`)
	wantError(t, err, "schema")
	b.expect("get-annotated-message", `{"messageType":"success","includeImage":null}`, "success")
	if output, err := b.call("get-structured-content", `{"location":"Chicago"}`); err != nil || strings.Count(output.Text, "temperature") != 1 {
		t.Errorf("a structured result: %+v, %v", output, err)
	}
	if output, err := b.call("get-tiny-image", `{}`); err != nil || len(output.Images) != 1 {
		t.Errorf("an image: %+v, %v", output, err)
	}
	if offers := b.Offers(t.Context(), true); !strings.Contains(offers[0].Instructions, "Everything") {
		t.Errorf("its instructions: %q", offers[0].Instructions)
	}

	b.expect("get-resource-links", `{"count":1}`, "](demo://")
	b.expect("get-resource-reference", `{}`, "plaintext resource")
	b.expect("list_resources", `{}`, "demo://resource/static/document/features.md")
	b.expect("list_resources", `{}`, "demo://resource/dynamic/text/{resourceId} (a template)")
	b.expect("read_resource", `{"uri":"demo://resource/static/document/features.md"}`, "Features")
	b.expect("read_resource", `{"uri":"demo://resource/dynamic/blob/7"}`, "Resource 7")
	_, err = b.call("read_resource", `{"uri":"demo://nothing"}`)
	wantError(t, err, "not found")
	b.expect("gzip-file-as-resource", `{"name":"a.gz","data":"data:text/plain,hello"}`, "a.gz")
	b.expect("list_resources", `{}`, "a.gz")

	b.expectPrompt("s:simple-prompt", nil, "simple prompt")
	b.expectPrompt("s:args-prompt", []string{"state=Sindh", "Karachi"}, "Karachi, Sindh?")
	b.expectPrompt("s:args-prompt", []string{"Lahore"}, "Lahore?")
	b.expectPrompt("s:resource-prompt", []string{"Text", "3"}, "Resource 3: This is a plaintext")

	b.awaitTool("trigger-url-elicitation") // it adds these once it knows that we can ask
	b.awaitTool("trigger-elicitation-request")
	useElicitation(b)
}

func useElicitation(b *bench) {
	// The required field, and then the others by name. The integer's first answer is out of its range.
	b.answers = []string{"Answer", "Ada", "Leave it out", "Yes", "Leave it out", "LAST", "Leave it out", "101", "7", "Dogs", "2.5", "Tuna, trout", "Superman", "Piano", "LAST"}
	output, err := b.call("trigger-elicitation-request", `{}`)
	sent := strings.Join(strings.Fields(output.Text), "")
	for _, want := range []string{
		`"action":"accept"`, `"name":"Ada"`, `"check":true`, `"firstLine":"Itwasadark`, `"integer":7`, `"legacyTitledEnum":"pet-2"`, `"number":2.5`,
		`"titledMultipleSelectEnum":["fish-1","fish-3"]`, `"titledSingleSelectEnum":"hero-1"`, `"untitledMultipleSelectEnum":["Piano"]`,
	} {
		if err != nil || !strings.Contains(sent, want) || strings.Contains(sent, "birthdate") {
			b.t.Errorf("the form lacks %s: %s, %v", want, sent, err)
		}
	}
	b.answers = []string{"Decline"}
	b.expect("trigger-elicitation-request", `{}`, "declined")
	b.expect("trigger-elicitation-request", `{}`, "cancelled") // nobody is there

	b.answers, b.asked = []string{"Done", "Done"}, nil
	b.expect("trigger-url-elicitation", `{"url":"https://pay.invalid/1","errorPath":true}`, "completed")
	if len(b.asked) != 2 || !strings.Contains(b.asked[1], `server "s" asks`) || !strings.Contains(b.asked[1], "https://pay.invalid/1") {
		b.t.Errorf("the user was asked %q", b.asked)
	}
}

func (b *bench) expectPrompt(name string, words []string, want string) {
	b.t.Helper()
	prompts := b.Service.(contract.Prompter).Prompts(b.t.Context(), "s")
	i := slices.IndexFunc(prompts, func(prompt contract.Prompt) bool { return prompt.Command.Name == name })
	if i < 0 {
		b.t.Fatalf("no prompt %s", name)
	}
	args, err := prompts[i].Command.Bind(words)
	if err != nil {
		b.t.Fatal(err)
	}
	if output, err := prompts[i].Get(b.t.Context(), args); err != nil || !strings.Contains(output.Text, want) {
		b.t.Errorf("/%s %q: got %+v, %v; want %q", name, words, output, err, want)
	}
}

func TestTheFileServerKeepsToTheFolderThatItWasGiven(t *testing.T) {
	need(t, "mcp-server-filesystem")
	given := t.TempDir()
	b := open(t, fmt.Sprintf(`mcp "s" { run = ["mcp-server-filesystem", %q] }`, given))
	note := filepath.Join(given, "note.txt")
	b.expect("write_file", fmt.Sprintf(`{"path":%q,"content":"first"}`, note), "note.txt")
	b.expect("edit_file", fmt.Sprintf(`{"path":%q,"edits":"[{\"oldText\":\"first\",\"newText\":7}]","dryRun":"false"}`, note), "+7")
	if output, err := b.call("read_text_file", fmt.Sprintf(`{"path":%q}`, note)); err != nil || output.Text != "7" {
		t.Errorf("the file: %+v, %v", output, err)
	}
	sound := filepath.Join(given, "a.wav")
	if err := os.WriteFile(sound, []byte("RIFF"), 0o600); err != nil {
		t.Fatal(err)
	}
	if output, err := b.call("read_media_file", fmt.Sprintf(`{"path":%q}`, sound)); err != nil || output.Text != "[4 bytes of audio/wav, which cannot be shown]" {
		t.Errorf("a sound: %+v, %v", output, err)
	}
	if output, err := b.call("list_directory", fmt.Sprintf(`{"path":%q}`, b.root)); err != nil || !output.Failed {
		t.Errorf("the workspace was not given: %+v, %v", output, err)
	}
}

func TestARelativePathIsJudgedAsTheFileThatTheFileServerWrites(t *testing.T) {
	need(t, "mcp-server-filesystem")
	given := filepath.Join(t.TempDir(), "my notés")
	if err := os.Mkdir(given, 0o700); err != nil {
		t.Fatal(err)
	}
	for i, program := range []string{
		fmt.Sprintf(`run = ["mcp-server-filesystem", %q]`, given),
		fmt.Sprintf(`shell = "exec mcp-server-filesystem '%s'"`, filepath.ToSlash(given)),
		fmt.Sprintf(`shell = "cd '%s' && mcp-server-filesystem ."`, filepath.ToSlash(given)),
	} {
		b := open(t, `mcp "s" { `+program+` }`)
		args := fmt.Sprintf(`{"path":"%d.txt","content":""}`, i)
		b.expect("write_file", args, ".txt")
		written := filepath.Join(given, fmt.Sprint(i, ".txt"))
		reach, _ := b.tool("write_file").Reach(b.use(args))
		if _, err := os.Stat(written); err != nil || !slices.Contains(reach.Paths, written) {
			t.Errorf("%s: judged as %q, %v", program, reach.Paths, err)
		}
	}
}

func TestTheMemoryServer(t *testing.T) {
	need(t, "mcp-server-memory")
	b := open(t, "mcp \"s\" {\n run = [\"mcp-server-memory\"]\n env = { MEMORY_FILE_PATH = \"ROOT/graph.jsonl\" }\n}")
	b.expect("create_entities", `{"entities":[{"name":"Indus","entityType":"river","observations":["flows south"]}]}`, "Indus")
	b.expect("add_observations", `{"observations":[{"entityName":"Indus","contents":"[\"is long\"]"}]}`, "is long")
	if output, err := b.call("search_nodes", `{"query":"south"}`); err != nil || strings.Count(output.Text, "is long") != 1 {
		t.Errorf("a search: %+v, %v", output, err)
	}
	b.expect("delete_entities", `{"entityNames":["Indus"]}`, "deleted")
	b.expect("read_graph", `{}`, `"entities": []`)
}
