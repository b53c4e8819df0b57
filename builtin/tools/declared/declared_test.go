//go:build unix

package declared

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"indus/dsl"
	"indus/dsl/dsltest"
	"indus/engine/contract"
	"indus/engine/insight"
	"indus/engine/process"
	"indus/profiles"
)

type quiet struct{ contract.Caller }

func (quiet) Progress(string) {}

func (quiet) Conceal(out io.Writer) io.WriteCloser { return insight.NewRedactor(nil).Filter(out) }

// useOf prepares a call of the one tool in source.
func useOf(t *testing.T, source, args string) *contract.Use {
	t.Helper()
	block := dsltest.Load(t, source).Tools.All()[0]
	bound, err := block.Bind(json.RawMessage(args))
	if err != nil {
		t.Fatal(err)
	}
	supervisor := process.New(process.Options{})
	t.Cleanup(func() { supervisor.Close() })
	scope := dsl.Scope{Param: bound, Workspace: dsl.WorkspaceFacts{Root: t.TempDir()}}
	scope.Credential = func(string) (string, error) { return "s3cret", nil }
	return &contract.Use{Block: block, Args: bound, Scope: scope, Spill: t.TempDir(), Processes: supervisor, Caller: quiet{}}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestParametersNeverBecomeShellSyntax(t *testing.T) {
	const text = `a "b" $(echo c); d`
	args, _ := json.Marshal(struct {
		Text string `json:"text"`
	}{text})
	for _, program := range []string{
		`run = ["printf", "%s", param.text]`,
		"shell = \"printf %s \\\"$TEXT\\\"\"\nenv = { TEXT = param.text }",
		"run = [\"cat\"]\nstdin = param.text",
	} {
		use := useOf(t, "tool \"say\" {\n"+program+"\nparam \"text\" { type = string }\n}", string(args))
		if got, err := (Program{}).Run(t.Context(), use); err != nil || got.Text != text {
			t.Errorf("%s: got %+v, %v", program, got, err)
		}
	}
}

func TestReachNamesTheProgramAndAsksForNoCredential(t *testing.T) {
	use := useOf(t, `
		credential "token" { run = ["true"] }
		tool "deploy" {
		  run     = ["printenv", param.name]
		  env     = { TOKEN = credential.token }
		  sandbox = "network"
		  param "name" { type = string }
		}`, `{"name": "TOKEN"}`)
	fetched := 0
	use.Scope.Credential = func(string) (string, error) {
		fetched++
		return "s3cret", nil
	}
	reach, err := Program{}.Reach(use)
	if err != nil || fetched != 0 || !slices.Equal(reach.Argv, []string{"printenv", "TOKEN"}) || reach.Granted != dsl.SandboxNetwork {
		t.Errorf("got %+v, %v, after %d fetches", reach, err, fetched)
	}
	if got, err := (Program{}).Run(t.Context(), use); err != nil || got.Text != "s3cret\n" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDeclaredTimeoutHolds(t *testing.T) {
	silent := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	got, err := Program{}.Run(t.Context(), useOf(t, "tool \"slow\" {\nrun = [\"sleep\", \"3600\"]\ntimeout = \"50ms\"\n}", "{}"))
	if err != nil || !got.Failed || !strings.Contains(got.Text, "timed out") {
		t.Errorf("the program gave %+v, %v", got, err)
	}
	_, err = HTTP{}.Run(t.Context(), useOf(t, fmt.Sprintf("tool \"slow\" {\nhttp { url = \"%s?key=s3cret\" }\ntimeout = \"50ms\"\n}", silent), "{}"))
	if err == nil || !strings.Contains(err.Error(), "deadline") || strings.Contains(err.Error(), "s3cret") {
		t.Errorf("the request gave %v", err)
	}
}

func ticketTool(server string) string {
	return fmt.Sprintf(`
		credential "token" { run = ["true"] }
		tool "ticket" {
		  param "id" { type = string }
		  http {
		    url     = "%s/${param.id}"
		    headers = { X-Key = credential.token }
		    body    = { id = param.id }
		  }
		}`, server)
}

func TestRequestIsSentAsDeclared(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintln(w, r.Method, r.RequestURI, r.Header.Get("X-Key"), string(body))
	})
	got, err := HTTP{}.Run(t.Context(), useOf(t, ticketTool(server), `{"id": "a/b?c"}`))
	if want := "POST /a%2Fb%3Fc s3cret {\"id\":\"a/b?c\"}\n"; err != nil || got.Failed || got.Text != want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAnswersThatAreNotPlainSuccess(t *testing.T) {
	other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the key went to another server") })
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/empty":
			w.WriteHeader(http.StatusNoContent)
		case "/moved":
			http.Redirect(w, r, "/empty", http.StatusTemporaryRedirect)
		case "/away":
			http.Redirect(w, r, other, http.StatusTemporaryRedirect)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusTemporaryRedirect)
		case "/endless":
			for r.Context().Err() == nil {
				_, _ = w.Write(make([]byte, 1<<20))
			}
		default:
			http.Error(w, "no such ticket", http.StatusNotFound)
		}
	})
	for id, want := range map[string]string{
		"missing": "failed: [HTTP 404 Not Found]\nno such ticket",
		"empty":   "[HTTP 204 No Content]",
		"moved":   "[HTTP 204 No Content]",
		"away":    "stays on its own server",
		"loop":    "more than 5 times",
		"endless": "past 16 MiB",
	} {
		got, err := HTTP{}.Run(t.Context(), useOf(t, ticketTool(server), `{"id": "`+id+`"}`))
		if got.Failed {
			got.Text = "failed: " + got.Text
		}
		if !strings.Contains(fmt.Sprint(got.Text, err), want) {
			t.Errorf("%s: got %.100q, %v", id, got.Text, err)
		}
	}
}

func searchUse(t *testing.T, searxng, braveKey string) *contract.Use {
	t.Setenv("SEARXNG_URL", searxng)
	t.Setenv("BRAVE_API_KEY", braveKey)
	source, err := fs.ReadFile(profiles.Files, "search.hcl")
	if err != nil {
		t.Fatal(err)
	}
	return useOf(t, string(source), `{"query": "go & hcl"}`)
}

func TestBundledSearchIsOfferedOnceAServiceIsSet(t *testing.T) {
	for _, test := range [][2]string{{"", ""}, {"http://search.test", ""}, {"", "key"}} {
		use := searchUse(t, test[0], test[1])
		if offered, err := use.Block.When.Holds(use.Scope); err != nil || offered != (test != [2]string{}) {
			t.Errorf("%q: got %v, %v", test, offered, err)
		}
	}
}

func TestBundledSearchAsksSearXNGWithoutBravesKey(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.RequestURI, r.Header.Get("X-Subscription-Token"))
	})
	got, err := HTTP{}.Run(t.Context(), searchUse(t, server+"/", "key"))
	if err != nil || got.Text != "/search?format=json&q=go+%26+hcl" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBundledSearchBuildsBravesRequest(t *testing.T) {
	use := searchUse(t, "", "key")
	request, err := use.Block.HTTP.Request(use.Scope)
	address, _ := url.Parse(request.URL)
	if err != nil || address.Host != "api.search.brave.com" || address.Query().Get("q") != "go & hcl" || request.Headers["X-Subscription-Token"] != "key" {
		t.Errorf("got %+v, %v", request, err)
	}
}
