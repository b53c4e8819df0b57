package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"indus/dsl"
	"indus/dsl/dsltest"
	"indus/engine/contract"
	"indus/engine/models/oauth"
	"indus/engine/process"
)

// bench is a service, and a caller of its tools.
type bench struct {
	contract.Service
	contract.Caller
	t        *testing.T
	root     string
	progress func(string)
	answers  []string // for the next questions; LAST is the last option
	asked    []string
}

func open(t *testing.T, source string, extra ...*dsl.MCP) *bench {
	t.Helper()
	root := t.TempDir()
	processes := process.New(process.Options{})
	service := New(contract.ServiceOptions{
		Program:   dsltest.Load(t, strings.ReplaceAll(source, "ROOT", root)),
		Workspace: contract.Workspace{Root: root, Cwd: root},
		Scope:     dsl.Scope{Workspace: dsl.WorkspaceFacts{Root: root, Cwd: root}},
		Dirs:      contract.Dirs{Private: filepath.Join(root, "private")},
		Extra:     extra,
		Processes: processes,
	})
	t.Cleanup(func() {
		service.Close()
		processes.Close()
	})
	return &bench{Service: service, t: t, root: root, progress: func(string) {}}
}

func fake(manner, more string) string {
	self, _ := os.Executable()
	return fmt.Sprintf("mcp \"s\" {\n run = [%q]\n env = { FAKE_MCP = %q }\n %s\n}\n", self, manner, more)
}

func (b *bench) Progress(delta string) { b.progress(delta) }

func (b *bench) Ask(_ context.Context, question string, options []string) (string, error) {
	if len(b.answers) == 0 {
		return "", errors.New("nobody is here to answer")
	}
	answer := b.answers[0]
	if answer == "LAST" {
		answer = options[len(options)-1]
	}
	b.answers, b.asked = b.answers[1:], append(b.asked, question)
	return answer, nil
}

func (b *bench) awaitTool(name string) {
	for !slices.Contains(b.names(), "mcp__s__"+name) {
		time.Sleep(time.Millisecond)
	}
}

func (b *bench) names() (names []string) {
	for _, offer := range b.Offers(b.t.Context(), true) {
		names = append(names, offer.Spec.Name)
	}
	return names
}

func (b *bench) tool(name string) contract.Tool {
	b.t.Helper()
	<-b.Service.(*service).servers[0].started // a loaded machine may need longer than a run would wait
	for _, offer := range b.Offers(b.t.Context(), true) {
		if offer.Spec.Name == "mcp__s__"+name {
			return offer.Tool
		}
	}
	b.t.Fatalf("no tool %q in %q: %+v", name, b.names(), b.Status())
	return nil
}

func (b *bench) use(args string) *contract.Use {
	return &contract.Use{Args: json.RawMessage(args), Caller: b, Workspace: contract.Workspace{Root: b.root}}
}

func (b *bench) call(name, args string) (contract.Output, error) {
	b.t.Helper()
	tool := b.tool(name)
	args = string(tool.(contract.Coercer).Coerce(json.RawMessage(args)))
	if _, err := tool.Reach(b.use(args)); err != nil {
		return contract.Output{}, err
	}
	return tool.Run(b.t.Context(), b.use(args))
}

func (b *bench) expect(name, args, want string) {
	b.t.Helper()
	if output, err := b.call(name, args); err != nil || output.Failed || !strings.Contains(output.Text, want) {
		b.t.Errorf("%s %s: got %+v, %v; want %q", name, args, output, err, want)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func TestAServerThatPrintsBannersStillWorks(t *testing.T) {
	b := open(t, fake("working", ""))
	b.expect("echo", `{"text":"é <b>"}`, "é <b>")
	if output, err := b.call("fail", `{"text":"no"}`); err != nil || !output.Failed || output.Text != "no" {
		t.Errorf("a tool's own failure: %+v, %v", output, err)
	}
	_, err := b.call("echo", `{"text":[5]}`)
	wantError(t, err, "schema", "text")
	if want := (contract.ServerStatus{Kind: "mcp", Name: "s", State: "ready", Tools: 11}); b.Status()[0] != want {
		t.Errorf("status %+v", b.Status())
	}
}

func TestNamesAreValidDistinctAndTheSameEachTime(t *testing.T) {
	var runs [2][]string
	for i := range runs {
		b := open(t, fake("working", ""))
		b.tool("echo")
		runs[i] = b.names()
	}
	names := runs[0]
	if !slices.Equal(names, runs[1]) || len(slices.Compact(slices.Sorted(slices.Values(names)))) != 11 {
		t.Errorf("names %q, then %q", names, runs[1])
	}
	for _, name := range names {
		if !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString(name) {
			t.Errorf("providers refuse %q", name)
		}
	}
}

func TestACrashedServerRestartsWithoutRepeatingTheCall(t *testing.T) {
	b := open(t, fake("working", ""))
	log := filepath.Join(b.root, "log")
	for range 3 {
		_, err := b.call("crash", fmt.Sprintf(`{"path":%q}`, log))
		wantError(t, err, "status 7", "may have taken effect")
		b.expect("echo", `{"text":"back"}`, "back")
	}
	if ran, _ := os.ReadFile(log); string(ran) != "ran;ran;ran;" {
		t.Errorf("three calls made %q", ran)
	}
}

func TestAnOversizedAnswerFailsOnlyItsCall(t *testing.T) {
	b := open(t, fake("working", ""))
	_, err := b.call("flood", `{}`)
	wantError(t, err, "over 16 MiB")
	b.expect("echo", `{"text":"back"}`, "back")
}

func TestASilentServerHoldsUpNeitherTheStartNorTheEnd(t *testing.T) {
	b := open(t, fake("silent", ""))
	if offers := b.Offers(t.Context(), false); len(offers) > 0 || b.Status()[0].State != "starting" {
		t.Errorf("offers %v, status %+v", offers, b.Status())
	}
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	for source, want := range map[string]string{
		fake("silent", `timeout = "50ms"`):      "did not answer within 50ms",
		fake("broken", ""):                      "it exited with status 3; its last output was: API_TOKEN is not set",
		fake("usage", ""):                       "it exited with status 2; its last output was: usage: server FOLDER",
		`mcp "s" { run = ["no-such-program"] }`: "no-such-program",
	} {
		b := open(t, source)
		<-b.Service.(*service).servers[0].started
		if status := b.Status()[0]; len(b.names()) > 0 || status.State != "failed" || !strings.Contains(status.Detail, want) {
			t.Errorf("got %+v, want %q", status, want)
		}
	}
}

func TestWhenDecidesWhetherAServerStarts(t *testing.T) {
	if status := open(t, fake("working", `when = workspace.root == "/elsewhere"`)).Status(); len(status) > 0 {
		t.Errorf("a server for another workspace: %+v", status)
	}
	// Each session judges this one for itself.
	open(t, fake("working", `when = session.mode == "plan"`)).expect("echo", `{"text":"here"}`, "here")
}

func TestACallReportsProgressAndCanBeInterrupted(t *testing.T) {
	b := open(t, fake("working", ""))
	before, _ := b.call("pid", `{}`)
	ctx, interrupt := context.WithCancelCause(t.Context())
	b.progress = func(delta string) { interrupt(errors.New(delta)) }
	_, err := b.tool("hang").Run(ctx, b.use(`{}`))
	wantError(t, err, "working\n", "Listening on stdio", "may have taken effect")
	b.expect("pid", `{}`, before.Text)
}

func TestThirtyCallersShareOneProcess(t *testing.T) {
	b := open(t, fake("working", ""))
	first, _ := b.call("pid", `{}`)
	var callers sync.WaitGroup
	for range 30 {
		callers.Go(func() { b.expect("pid", `{}`, first.Text) })
	}
	callers.Wait()
}

func TestAToolThatAppearsLaterIsOffered(t *testing.T) {
	b := open(t, fake("working", ""))
	b.expect("grow", `{"text":"late"}`, "")
	b.awaitTool("late")
	b.expect("late", `{"text":"hi"}`, "hi")
}

func TestPathsInTheArgumentsAreJudged(t *testing.T) {
	b := open(t, fake("working", ""))
	reach, err := b.tool("echo").Reach(b.use(`{"paths":["a/../.env"],"path":"/etc/hosts","source":5,"text":"b","uri":"file:///a%20b"}`))
	if want := []string{"/a b", "/etc/hosts", filepath.Join(b.root, ".env")}; err != nil || !sameSet(reach.Paths, want) {
		t.Errorf("got %q, %v", reach.Paths, err)
	}
	reach, err = b.tool("echo").Reach(b.use(`{"path":"/a","Path":"/b","filePath":"/c","source":["/d",5],"paths":"/e"}`))
	if want := []string{"/a", "/b", "/c", "/d", "/e"}; err != nil || !sameSet(reach.Paths, want) {
		t.Errorf("other spellings: got %q, %v", reach.Paths, err)
	}
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func TestOverHTTP(t *testing.T) {
	var handler atomic.Pointer[sdk.StreamableHTTPHandler]
	server := fakeServer()
	restart := func() {
		handler.Store(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	}
	restart()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, elsewhere.URL, http.StatusTemporaryRedirect)
		case r.Header.Get("Authorization") != "Bearer secret":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			handler.Load().ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() {
		for session := range server.Sessions() {
			session.Close()
		}
		remote.Close()
		elsewhere.Close()
	})

	b := open(t, fmt.Sprintf("mcp \"s\" {\n url = %q\n headers = { Authorization = \"Bearer secret\" }\n}", remote.URL))
	b.expect("echo", `{"text":"one"}`, "one")
	restart()
	b.expect("echo", `{"text":"after it forgot us"}`, "after it forgot us")

	for path, want := range map[string]string{"/?key=hidden": "give it a token", "/moved?key=hidden": "redirects to"} {
		b := open(t, fmt.Sprintf(`mcp "s" { url = %q }`, remote.URL+path))
		b.names()
		if detail := b.Status()[0].Detail; !strings.Contains(detail, want) || strings.Contains(detail, "hidden") {
			t.Errorf("got %q, want %q", detail, want)
		}
	}
}

func TestATokenThatIsRefusedIsRenewedOnce(t *testing.T) {
	var renewals atomic.Int32
	var valid atomic.Value
	valid.Store("")
	server := fakeServer()
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true})
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, secret, _ := r.BasicAuth(); {
		case r.URL.Path == "/token" && secret == "hush" && r.FormValue("refresh_token") == "again":
			renewals.Add(1)
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"access_token":"new","expires_in":3600}`)
		case r.Header.Get("Authorization") != valid.Load():
			w.WriteHeader(http.StatusUnauthorized)
		default:
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(remote.Close)
	b := open(t, fmt.Sprintf(`mcp "s" { url = %q }`, remote.URL))
	b.expect("echo", `{"text":"open"}`, "open")
	valid.Store("Bearer new")
	_, err := b.call("echo", `{}`)
	wantError(t, err, "indus signin --mcp s")

	path := oauth.Path(b.Service.(*service).servers[0].options.Dirs)
	stored := fmt.Appendf(nil, `{"grants":{"mcp %s/default":{"client_id":"c","client_secret":"hush","basic_auth":true,
		"token_url":"%[1]s/token","access_token":"old","refresh_token":"again"}}}`, remote.URL)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, stored, 0o600)); err != nil {
		t.Fatal(err)
	}
	b.expect("echo", `{"text":"one"}`, "one")
	b.expect("echo", `{"text":"two"}`, "two")
	if renewals.Load() != 1 {
		t.Errorf("it was renewed %d times", renewals.Load())
	}
}

func TestAnEditorAddsServersAndReplacesNone(t *testing.T) {
	self, _ := os.Executable()
	b := open(t, fake("working", ""),
		dsl.MCPProgram("s", []string{self}, map[string]string{"FAKE_MCP": "broken"}),
		dsl.MCPProgram("from editor", []string{self}, map[string]string{"FAKE_MCP": "working"}),
		dsl.MCPProgram("nameless", []string{""}, map[string]string{"A=B": ""}))
	for _, server := range b.Service.(*service).servers {
		<-server.started
	}
	if names := b.names(); !slices.Contains(names, "mcp__s__echo") || !slices.Contains(names, "mcp__from_editor__echo") {
		t.Errorf("tools %q", names)
	}
	if status := b.Status(); len(status) != 3 || !strings.Contains(status[2].Detail, "must begin with a program") {
		t.Errorf("status %+v", status)
	}
}
