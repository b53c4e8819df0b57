package providers_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"indus/builtin/providers/azure"
	"indus/builtin/providers/bedrock"
	"indus/builtin/providers/chatgpt"
	"indus/builtin/providers/vertex"
	"indus/dsl"
	"indus/engine/contract"
	"indus/engine/models"
	"indus/profiles"
	"indus/sprites"
)

// cloudCLI stands in for aws and az. It prints its text with the number of the run.
type cloudCLI struct {
	prints string
	lines  []dsl.Line
}

func (c *cloudCLI) Run(_ context.Context, launch contract.Launch) (contract.Exit, error) {
	c.lines = append(c.lines, launch.Line)
	_, err := fmt.Fprintf(launch.Stdout, c.prints, len(c.lines))
	return contract.Exit{}, err
}

func (*cloudCLI) Start(contract.Launch) (contract.Child, error) { return nil, errors.ErrUnsupported }

// bundledWith compiles the bundled layer under a user's file.
func bundledWith(t *testing.T, user string) *dsl.Program {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "indus.hcl"), []byte(user), 0o600); err != nil {
		t.Fatal(err)
	}
	program, diags := dsl.Load(dsl.Input{
		Bundled: []fs.FS{profiles.Files, sprites.Files}, UserDir: dir, NoRepo: true, Getenv: os.LookupEnv, Primitives: dsl.Primitives{Any: true},
	})
	if diags.HasErrors() {
		t.Fatal(dsl.Render(diags))
	}
	return program
}

// onlyVariables hides the machine's own cloud settings, and sets those in "NAME=value ...".
func onlyVariables(t *testing.T, variables string) {
	cloudy := regexp.MustCompile(`^(AWS|AZURE|GOOGLE|GCLOUD|GCE|CLOUD|ANTHROPIC)|_(KEY|TOKEN|URL)$`)
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); cloudy.MatchString(name) {
			t.Setenv(name, "")
		}
	}
	t.Setenv("CLOUDSDK_CONFIG", t.TempDir())
	for pair := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
}

// cloudRig sets a bundled cloud up from variables alone, in which SERVER stands for the rig's own.
func cloudRig(t *testing.T, model, api, variables string, cli *cloudCLI) *rig {
	r := &rig{TB: t, dialect: dialects[slices.IndexFunc(dialects, func(d dialect) bool { return d.api == api })]}
	r.server = httptest.NewServer(http.HandlerFunc(r.serve))
	t.Cleanup(r.server.Close)
	onlyVariables(t, strings.ReplaceAll(variables, "SERVER", r.server.URL))
	r.catalog = models.New(models.Options{
		Program:   bundledWith(t, ""),
		APIs:      map[string]func(contract.Endpoint) contract.Provider{"azure": azure.New, "bedrock": bedrock.New, "vertex": vertex.New},
		Processes: cli,
		Sleep:     func(context.Context, time.Duration) error { return nil },
	})
	info, err := r.catalog.Resolve(t.Context(), model)
	if err != nil || !info.Ready {
		t.Fatalf("got %+v, %v", info, err)
	}
	r.request = contract.Request{Model: info}
	r.user(contract.Text("go")...)
	return r
}

// wantSigV4 works a request's signature out from AWS's specification, as their server would.
func (r *rig) wantSigV4(got received, keyID, secret string) {
	r.Helper()
	layout := regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=` + keyID + `/(\d{8}/eu-west-1/bedrock-mantle/aws4_request), SignedHeaders=(\S+), Signature=(\w+)$`)
	parts := layout.FindStringSubmatch(got.header.Get("Authorization"))
	if parts == nil {
		r.Fatalf("it is signed %q", got.header.Get("Authorization"))
	}
	got.header.Set("Host", strings.TrimPrefix(r.server.URL, "http://"))
	var headers string
	for name := range strings.SplitSeq(parts[2], ";") {
		headers += name + ":" + got.header.Get(name) + "\n"
	}
	canonical := fmt.Sprintf("POST\n%s\n\n%s\n%s\n%x", got.path, headers, parts[2], sha256.Sum256([]byte(got.body)))
	signed := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", got.header.Get("X-Amz-Date"), parts[1], sha256.Sum256([]byte(canonical)))
	key := []byte("AWS4" + secret)
	for _, step := range append(strings.Split(parts[1], "/"), signed) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(step))
		key = mac.Sum(nil)
	}
	r.want(parts[3], fmt.Sprintf("%x", key))
	r.wantNotIn(parts[2], "idempotency-key")
}

const atBedrock = "AWS_ENDPOINT_URL_BEDROCK_MANTLE=SERVER AWS_REGION=eu-west-1 "

func TestBedrockSignsEachFormatWithTheEnvironmentsKeys(t *testing.T) {
	for _, c := range [][3]string{{"anthropic.claude-x", "anthropic", "/anthropic/v1/messages"}, {"openai.gpt-x", "openai-responses", "/openai/v1/responses"}} {
		cli := new(cloudCLI)
		r := cloudRig(t, "bedrock/"+c[0], c[1], atBedrock+"AWS_ACCESS_KEY_ID=AKIDMADEUP AWS_SECRET_ACCESS_KEY=made-up AWS_SESSION_TOKEN=session", cli)
		r.want(r.ask(r.stream(say("hi"))).Message.Text(), "hi")
		sent := r.sent()[0]
		r.want([]any{sent.path, sent.header.Get("X-Amz-Security-Token"), len(cli.lines)}, []any{c[2], "session", 0})
		r.wantSigV4(sent, "AKIDMADEUP", "made-up")
	}
}

func TestBedrockTakesAnAPIKeyFirst(t *testing.T) {
	r := cloudRig(t, "bedrock", "anthropic", "ANTHROPIC_BEDROCK_MANTLE_BASE_URL=SERVER/anthropic AWS_BEARER_TOKEN_BEDROCK=made-up AWS_ACCESS_KEY_ID=A", nil)
	r.ask(r.stream(say("hi")))
	sent := r.sent()[0]
	r.want([]string{sent.path, sent.header.Get("Authorization"), sent.header.Get("X-Api-Key")}, []string{"/anthropic/v1/messages", "Bearer made-up", ""})
}

func TestBedrockAsksTheCLIAgainWhenItsKeysExpireAndKeepsItFromTheMetadataService(t *testing.T) {
	cli := &cloudCLI{prints: "{\r\n \"Version\": 1,\r\n \"AccessKeyId\": \"AKID%[1]d\",\r\n \"SecretAccessKey\": \"made-up-%[1]d\"\r\n}\r\n"}
	r := cloudRig(t, "bedrock", "anthropic", atBedrock, cli)
	r.want(len(cli.lines), 0)
	r.ask(refuse(http.StatusForbidden, `{"message":"The security token included in the request is expired"}`), r.stream(say("hi")))
	r.wantSigV4(r.sent()[1], "AKID2", "made-up-2")
	r.want(cli.lines[0].Env, []string{"AWS_EC2_METADATA_DISABLED=true"})
	r.want(slices.Contains(r.catalog.Secrets(), "made-up-2"), true)
}

func TestACloudThatIsNotSetUpSaysWhatItLacks(t *testing.T) {
	for _, c := range [][3]string{
		{"bedrock", "AWS_ENDPOINT_URL_BEDROCK_MANTLE=SERVER AWS_ACCESS_KEY_ID=A AWS_SECRET_ACCESS_KEY=B AWS_REGION=x.example/", "set AWS_REGION"},
		{"bedrock", atBedrock + "AWS_ACCESS_KEY_ID=A", "AWS_SECRET_ACCESS_KEY"},
		{"azure", "AZURE_OPENAI_API_KEY=k AZURE_RESOURCE_NAME=%", "set AZURE_OPENAI_ENDPOINT"},
		{"vertex", "GOOGLE_VERTEX_BASE_URL=SERVER GOOGLE_CLOUD_PROJECT=p", "gcloud auth application-default login"},
	} {
		r := cloudRig(t, c[0], "anthropic", c[1], nil)
		r.wantIn(r.fault(contract.FaultFatal).Message, c[2])
		r.want(len(r.sent()), 0)
	}
}

func TestAzureTakesAKeyOrTheCLIsToken(t *testing.T) {
	for _, c := range [][3]string{
		{"AZURE_OPENAI_ENDPOINT=SERVER/ AZURE_OPENAI_API_KEY=made-up", "made-up", ""},
		{"AZURE_OPENAI_BASE_URL=SERVER/openai/v1/", "", "Bearer token-1"},
	} {
		r := cloudRig(t, "azure/mine", "openai-responses", c[0], &cloudCLI{prints: "token-%d\n"})
		r.ask(r.stream(say("hi")))
		sent := r.sent()[0]
		r.want([]string{sent.path, sent.header.Get("Api-Key"), sent.header.Get("Authorization")}, []string{"/openai/v1/responses", c[1], c[2]})
	}
}

// signInToGoogle leaves the file that gcloud would, for a server whose tokens are numbered.
func signInToGoogle(t *testing.T) {
	issued := 0
	signInToGoogleAt(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		issued++
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":"token-%d","expires_in":3600}`, issued)
	}))
}

func signInToGoogleAt(t *testing.T, tokens http.Handler) {
	server := httptest.NewServer(tokens)
	t.Cleanup(server.Close)
	file := "\ufeff" + `{"type":"authorized_user","client_id":"c","client_secret":"s","refresh_token":"r","quota_project_id":"mine","token_uri":"` + server.URL + `"}`
	if err := os.WriteFile(filepath.Join(os.Getenv("CLOUDSDK_CONFIG"), "application_default_credentials.json"), []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestVertexNamesClaudeInTheAddressAndRenewsARefusedTokenOnce(t *testing.T) {
	r := cloudRig(t, "vertex/claude-x@1", "anthropic", "ANTHROPIC_VERTEX_BASE_URL=SERVER/v1 CLOUD_ML_REGION=us-east5", nil)
	signInToGoogle(t)
	unauthorized := refuse(http.StatusUnauthorized, `{"error":{"message":"expired"}}`)
	r.ask(r.stream(say("one")))
	r.ask(unauthorized, r.stream(say("two")))
	_ = r.fault(contract.FaultAuth, unauthorized, unauthorized)
	var tokens []string
	for _, sent := range r.sent() {
		tokens = append(tokens, strings.TrimPrefix(sent.header.Get("Authorization"), "Bearer token-"))
	}
	r.want(tokens, []int{1, 1, 2, 2, 3})
	r.want(r.sent()[0].path, "/v1/projects/mine/locations/us-east5/publishers/anthropic/models/claude-x@1:streamRawPredict")
	r.wantIn(r.last(), `"anthropic_version":"vertex-2023-10-16"`)
	r.wantNotIn(r.last(), `"model"`)
}

func TestVertexServesGemini(t *testing.T) {
	r := cloudRig(t, "vertex/gemini-x", "gemini", "GOOGLE_VERTEX_BASE_URL=SERVER GOOGLE_CLOUD_PROJECT=p", nil)
	signInToGoogle(t)
	r.want(r.ask(r.stream(say("hi"))).Message.Text(), "hi")
	sent := r.sent()[0]
	r.want(sent.path, "/v1beta1/projects/p/locations/global/publishers/google/models/gemini-x:streamGenerateContent?alt=sse")
	r.want([]string{sent.header.Get("Authorization"), sent.header.Get("X-Goog-User-Project")}, []string{"Bearer token-1", "mine"})
}

func TestGooglesRefreshTokenFollowsNoRedirect(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the token went elsewhere") }))
	t.Cleanup(elsewhere.Close)
	r := cloudRig(t, "vertex/gemini-x", "gemini", "GOOGLE_VERTEX_BASE_URL=SERVER GOOGLE_CLOUD_PROJECT=p", nil)
	signInToGoogleAt(t, http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	_ = r.fault(contract.FaultFatal)
}

func TestVertexAsksAMetadataServerThatTheEnvironmentNames(t *testing.T) {
	server := httptest.NewServer(raw(`{"access_token":"of-the-machine","expires_in":3600}`))
	t.Cleanup(server.Close)
	named := "GCE_METADATA_HOST=" + server.Listener.Addr().String()
	r := cloudRig(t, "vertex/gemini-x", "gemini", "GOOGLE_VERTEX_BASE_URL=SERVER GOOGLE_CLOUD_PROJECT=p "+named, nil)
	r.ask(r.stream(say("hi")))
	r.want(r.sent()[0].header.Get("Authorization"), "Bearer of-the-machine")
}

func TestAPlansCallsKeepTheirNamespaceAndItsLimitIsNotRetried(t *testing.T) {
	r := newRig(t, dialects[slices.IndexFunc(dialects, func(d dialect) bool { return d.api == "openai-responses" })])
	r.catalog = models.New(models.Options{
		Program: bundledWith(t, fmt.Sprintf("provider \"chatgpt\" {\nbase_url = %q\napi_key = %q\n}", r.server.URL, testKey)),
		APIs:    map[string]func(contract.Endpoint) contract.Provider{"chatgpt": chatgpt.New},
	})
	r.request.Model, _ = r.catalog.Resolve(t.Context(), "chatgpt")
	r.request.Model.MaxOutput, r.request.Model.Levels, r.request.Thinking, r.request.Temperature = 1000, nil, "off", new(0.5)
	call := `{"type":"response.output_item.done","item":{"type":"function_call","call_id":"c1","namespace":"indus","name":"ls","arguments":"{}"}}`
	r.want(calls(r.ask(raw(framed(call, `{"type":"response.completed","response":{}}`)))), []string{"ls{}"})

	spent := refuse(http.StatusTooManyRequests, `{"error":{"code":"subscription_sharing_usage_limit_exceeded","message":"Limit reached"}}`)
	r.wantIn(r.fault(contract.FaultFatal, spent).Message, "settings/usage")
	r.want(len(r.sent()), 2)
	r.wantIn(r.last(), `"namespace":"indus"`, `"tools":[{"type":"function","name":"ls"`)
	r.wantNotIn(r.last(), "max_output_tokens", "temperature")
}

func TestAFaultShowsNoSecretOfItsRequest(t *testing.T) {
	const secret = "never-to-be-shown"
	quoting := func(before int, what string) http.HandlerFunc {
		return refuse(http.StatusForbidden, strings.Repeat("x", before)+what)
	}
	r := cloudRig(t, "bedrock", "anthropic", "AWS_ENDPOINT_URL_BEDROCK_MANTLE=SERVER?code="+secret+" AWS_REGION=eu-west-1 "+
		"AWS_ACCESS_KEY_ID=A AWS_SECRET_ACCESS_KEY=B AWS_SESSION_TOKEN=session-"+secret, nil)
	r.wantNotIn(r.fault(contract.FaultTransient, slices.Repeat([]http.HandlerFunc{hangUp}, 5)...).Message, "never")
	for _, step := range []http.HandlerFunc{
		quoting(0, "x-amz-security-token:session-"+secret),
		quoting(580, "session-"+secret), // where a message is cut
		quoting(0, "POST /v1/messages?code="+secret),
		refuse(http.StatusTemporaryRedirect, "", "Location", "/elsewhere?code="+secret),
	} {
		r.wantNotIn(r.fault(contract.FaultFatal, step).Message, "never")
	}
}

func TestVertexOutlastsABrokenConnectionToGoogleAndFindsANewSignIn(t *testing.T) {
	r := cloudRig(t, "vertex/gemini-x", "gemini", "GOOGLE_VERTEX_BASE_URL=SERVER GOOGLE_CLOUD_PROJECT=p", nil)
	signInToGoogleAt(t, http.HandlerFunc(hangUp))
	r.wantIn(r.fault(contract.FaultTransient).Message, "after 5 attempts")
	signInToGoogleAt(t, refuse(http.StatusBadRequest, `{"error":"invalid_grant"}`))
	r.wantIn(r.fault(contract.FaultFatal).Message, "gcloud auth application-default login")
	signInToGoogle(t)
	r.want(r.ask(r.stream(say("hi"))).Message.Text(), "hi")
}

func TestACloudsRefusalPointsToItsOwnSignIn(t *testing.T) {
	expired := refuse(http.StatusUnauthorized, `{"message":"expired"}`)
	for variables, want := range map[string]string{
		"AWS_ACCESS_KEY_ID=A AWS_SECRET_ACCESS_KEY=B": "the cloud's own program, or set AWS_BEARER_TOKEN_BEDROCK",
		"": "Sign in again with the program that it runs",
	} {
		r := cloudRig(t, "bedrock", "anthropic", atBedrock+variables, &cloudCLI{prints: `{"AccessKeyId":"A%d","SecretAccessKey":"B"}`})
		r.wantIn(r.fault(contract.FaultAuth, expired, expired).Message, want)
	}
}
