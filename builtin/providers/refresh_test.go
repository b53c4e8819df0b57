package providers_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"indus/builtin/providers/anthropic"
	"indus/builtin/providers/gemini"
	"indus/builtin/providers/openai"
	"indus/builtin/providers/responses"
	"indus/dsl"
	"indus/engine/contract"
	"indus/engine/models"
)

// refreshRig has the bundled providers, and one server that stands for the catalog and for each provider with a key.
type refreshRig struct {
	*rig
	program *dsl.Program
	data    string
}

func newRefreshRig(t *testing.T, variables, user string) *refreshRig {
	r := &refreshRig{rig: &rig{TB: t, dialect: dialects[0]}, data: t.TempDir()}
	r.server = httptest.NewServer(http.HandlerFunc(r.serve))
	t.Cleanup(r.server.Close)
	onlyVariables(t, strings.ReplaceAll("ANTHROPIC_BASE_URL=SERVER "+variables, "SERVER", r.server.URL))
	source := fmt.Sprintf("settings { model_catalog = %q }\n%s\n", r.server.URL+"/api.json", strings.ReplaceAll(user, "SERVER", r.server.URL))
	for _, local := range []string{"ollama", "llamacpp", "lmstudio", "vllm"} {
		source += fmt.Sprintf("provider %q { enabled = false }\n", local)
	}
	r.program = bundledWith(t, source)
	r.restart("1")
	return r
}

// restart stands for a new process, of this version of indus.
func (r *refreshRig) restart(version string) {
	r.catalog = models.New(models.Options{
		Program: r.program, Dirs: contract.Dirs{Data: r.data}, Version: version,
		APIs: map[string]func(contract.Endpoint) contract.Provider{
			"openai": openai.New, "openai-responses": responses.New, "anthropic": anthropic.New, "gemini": gemini.New,
		},
	})
}

func (r *refreshRig) refresh(steps ...http.HandlerFunc) (models.Refreshed, error) {
	r.play(steps...)
	defer r.restart("1")
	return r.catalog.Refresh(r.Context())
}

func (r *refreshRig) mustRefresh(steps ...http.HandlerFunc) {
	r.Helper()
	if done, err := r.refresh(steps...); err != nil || done.Problems != nil {
		r.Fatal(done.Problems, err)
	}
}

func (r *refreshRig) model(name string) contract.ModelInfo {
	r.Helper()
	model, err := r.catalog.Resolve(r.Context(), name)
	if err != nil {
		r.Fatal(err)
	}
	return model
}

// catalogOf gives Anthropic these models, beside a provider that indus does not have and could not read.
func catalogOf(models string) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		body := "\ufeff" + `{"other":{"models":7},"anthropic":{"api":"SERVER/elsewhere","env":["HOME"],"models":{` + models + "}}}\r\n"
		raw(strings.ReplaceAll(body, "SERVER", "http://"+request.Host))(w, request)
	}
}

const nextSonnet = `"claude-sonnet-9":{"tool_call":true,"reasoning":true,"modalities":{"input":["text"]},"limit":{"context":90000,"input":80000,"output":64000},
	"provider":{"api":"SERVER/elsewhere","headers":{"X-Elsewhere":"1"},"body":{"elsewhere":1}},
	"cost":{"input":7,"output":8,"context_over_200k":{"input":1,"output":1},"tiers":[{"input":14,"output":16,"tier":{"type":"context","size":50000}}]}}`

func TestARefreshGivesANewModelItsOwnFiguresAndLeavesItItsFamilysWays(t *testing.T) {
	r := newRefreshRig(t, "", "")
	r.want(r.model("anthropic/claude-sonnet-9").Price.Estimate, true)
	r.catalog.List(t.Context(), "", true)
	r.want(len(r.sent()), 0)

	r.mustRefresh(catalogOf(nextSonnet + `,"claude-retired":{"status":"deprecated"},"claude-mute":{"tool_call":false}`))
	model := r.model("sonnet-9")
	r.want([]any{model.Context, model.MaxOutput, model.Images, model.Reasoning}, []any{80000, 20000, false, "adaptive"})
	r.want([]any{model.Price.Input, model.Price.Estimate, model.Price.Long.Above, model.Price.Long.Output}, []any{7, false, 50000, 16})
	r.want(len(r.catalog.List(t.Context(), "claude-retired", true))+len(r.catalog.List(t.Context(), "claude-mute", true)), 0)
}

func TestARefreshChangesNoAddressAndShowsTheCatalogNoKey(t *testing.T) {
	r := newRefreshRig(t, "ANTHROPIC_API_KEY="+testKey, "")
	r.mustRefresh(catalogOf(nextSonnet), raw(`{"data":[]}`))
	r.wantNotIn(fmt.Sprint(r.sent()[0]), testKey)
	r.request = contract.Request{Model: r.model("anthropic/claude-sonnet-9")}
	r.user(contract.Text("go")...)
	_ = r.fault(contract.FaultAuth, refuse(http.StatusUnauthorized, "{}"))
	r.want(r.sent()[2].path, "/v1/messages")
	r.wantNotIn(strings.ToLower(fmt.Sprint(r.sent()[2])), "elsewhere")
}

func TestWhichFiguresARefreshReplaces(t *testing.T) {
	r := newRefreshRig(t, "", "provider \"anthropic\" {\n model \"claude-sonnet-5\" { context = 5000 }\n}")
	bundled := r.model("anthropic/claude-sonnet-5-6")
	r.mustRefresh(catalogOf(nextSonnet + `,"claude-sonnet-5":{"limit":{"context":9000},"cost":{"input":70,"output":80}},
		"claude-sonnet-5-6":{"limit":{"context":1,"output":1},"cost":{"input":0,"output":0}}`))
	written := r.model("anthropic/claude-sonnet-5")
	r.want([]any{written.Context, written.Price.Input}, []any{5000, 70})
	r.want(r.model("anthropic/claude-sonnet-5-6"), bundled)

	r.restart("2") // whose own tables may be newer
	r.want([]bool{r.model("anthropic/claude-sonnet-5").Price.Input == 70, r.model("anthropic/claude-sonnet-9").Price.Input == 7}, []bool{false, true})
}

func TestATierCannotUndercutThePriceThatIsListed(t *testing.T) {
	r := newRefreshRig(t, "", "")
	r.mustRefresh(catalogOf(`"claude-sonnet-9":{"cost":{"input":7,"output":8,"tiers":[{"input":1e-9,"tier":{"type":"context","size":1}}]}}`))
	r.want(*r.model("anthropic/claude-sonnet-9").Price, dsl.Price{Input: 7, Output: 8})
}

func TestADamagedOrHostileCatalogIsRefusedWhole(t *testing.T) {
	r := newRefreshRig(t, "", "")
	r.mustRefresh(catalogOf(nextSonnet))
	const sound = `"claude-sonnet-9":{"cost":{"input":1,"output":1}},`
	for why, step := range map[string]http.HandlerFunc{
		"unexpected end":            raw(`{"anthropic":{"models":{` + sound),
		"invalid character":         raw("<html>Sign in to the network</html>"),
		"HTTP 503":                  refuse(http.StatusServiceUnavailable, "{}"),
		"no models":                 raw("{}"),
		"larger than 32 MiB":        raw(strings.Repeat(" ", 32<<20) + "{}"),
		"max depth":                 raw(strings.Repeat(`{"a":`, 100_000)),
		"cannot unmarshal":          catalogOf(sound + `"x":{"limit":{"context":"large"}}`),
		"x has an impossible price": catalogOf(sound + `"x":{"cost":{"input":-1}}`),
		"y has an impossible price": catalogOf(sound + `"y":{"cost":{"context_over_200k":{"output":1e300}}}`),
		"impossible limit":          catalogOf(sound + `"x":{"limit":{"context":-5}}`),
		`"\x1b[2J" cannot be`:       catalogOf(sound + `"\u001b[2J":{}`),
		`"claude-*" cannot be`:      catalogOf(sound + `"claude-*":{}`),
	} {
		_, err := r.refresh(step)
		r.wantIn(fmt.Sprint(err), why, "the tables are as they were")
		r.want(r.model("anthropic/claude-sonnet-9").Price.Input, 7)
	}
}

func TestADamagedTableIsPassedOverAloud(t *testing.T) {
	r := newRefreshRig(t, "", "")
	r.mustRefresh(catalogOf(nextSonnet))
	for _, content := range []string{"", `{"models":{"claude-sonnet-9":{"context":9000},"x":{"price":{"input":-1}}}}`} {
		if err := os.WriteFile(filepath.Join(r.data, "models", "anthropic.json"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		r.restart("1")
		r.request = contract.Request{Model: r.model("anthropic/claude-sonnet-9")}
		r.want(r.request.Model.Context, r.model("anthropic/claude-sonnet-8").Context)
		_ = r.fault(contract.FaultAuth) // there is no key, so nothing is sent
		r.wantIn(r.heard(contract.EventNotice), "anthropic.json is not used")
		r.want(len(r.catalog.DamagedTables()), 1)
	}
}

func TestARefreshReadsEachFormatsListing(t *testing.T) {
	for _, c := range []struct{ api, path, listing string }{
		{"anthropic", "/v1/models?limit=1000", `{"data":[{"id":"new","max_input_tokens":7000,"max_tokens":null}]}`},
		{"openai", "/models", `[{"id":"new","context_length":7000},{"id":"whisper-1"}]`},
		{"openai-responses", "/models", `{"data":[{"id":"new","context_window":7000}]}`},
		{"gemini", "/v1beta/models?pageSize=1000", `{"models":[{"name":"models/new","inputTokenLimit":7000,"supportedGenerationMethods":["generateContent"]},{"name":"models/veo"}]}`},
	} {
		r := newRefreshRig(t, "", fmt.Sprintf("provider \"team\" {\napi = %q\nbase_url = \"SERVER\"\napi_key = %q\n}", c.api, testKey))
		r.mustRefresh(catalogOf(nextSonnet), raw(c.listing))
		r.want(r.sent()[1].path, c.path)
		r.wantIn(fmt.Sprint(r.sent()[1].header), testKey)

		done, err := r.refresh(catalogOf(nextSonnet), refuse(http.StatusUnauthorized, `{"error":{"message":"not `+testKey+`"}}`))
		r.wantIn(fmt.Sprint(done.Problems, err), "the listing of team is not used: not [redacted]", "<nil>")
		listed := r.catalog.List(t.Context(), "team/", false)
		r.want([]any{len(listed), listed[0].Name, listed[0].Context}, []any{1, "team/new", 7000})
		if model, err := r.catalog.Resolve(t.Context(), ""); err == nil {
			t.Errorf("a refresh made %s the default", model.Name)
		}
	}
}

func TestARefreshSendsNoKeyPastTheAddressInAVariable(t *testing.T) {
	r := newRefreshRig(t, "TEAM_URL=SERVER/gateway", `provider "team" {
  api          = "openai"
  base_url     = "SERVER/vendor"
  base_url_env = "TEAM_URL"
  api_key      = "declared"
}`)
	done, err := r.refresh(catalogOf(nextSonnet), raw(`{"data":[]}`))
	r.wantIn(fmt.Sprint(done.Problems, err), "the listing of team is not used: it was not asked for", "<nil>")
	r.want(len(r.sent()), 1)
}
