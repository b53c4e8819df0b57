package models

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"indus/dsl"
	"indus/engine/contract"
	"indus/engine/models/keys"
)

const movable = `
provider "vendor" {
  api          = "fake"
  base_url     = "https://vendor.example"
  base_url_env = "URL"
  key_env      = "KEY"
  token_env    = "TOKEN"
}
provider "local" {
  api      = "fake"
  base_url = "http://127.0.0.1:11434/v1"
  host_env = "HOST"
}
`

// layered returns a catalog of movable, under a user's file, with the variables in "NAME=value ...".
func layered(t *testing.T, user, variables string) *Catalog {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "indus.hcl"), []byte(user), 0o600); err != nil {
		t.Fatal(err)
	}
	bundled := fstest.MapFS{"providers.hcl": {Data: []byte(movable)}}
	program, diags := dsl.Load(dsl.Input{Bundled: []fs.FS{bundled}, UserDir: dir, NoRepo: true, Primitives: dsl.Primitives{Any: true}})
	if diags.HasErrors() {
		t.Fatal(dsl.Render(diags))
	}
	env := map[string]string{}
	for pair := range strings.FieldsSeq(variables) {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	return New(Options{Program: program, Dirs: contract.Dirs{Private: t.TempDir()}, Getenv: func(name string) string { return env[name] }})
}

func TestAnAddressFromTheEnvironmentGoesOnlyWithAKeyFromIt(t *testing.T) {
	const gateway = "URL=https://gateway.example "
	for _, c := range []struct{ name, user, env, stored, want string }{
		{"a key", "", gateway + "KEY=k", "s", "https://gateway.example k false"},
		{"a token, before the key", "", gateway + "KEY=k TOKEN=t", "s", "https://gateway.example t true"},
		{"no address, so the key first", "", "KEY=k TOKEN=t", "", "https://vendor.example k false"},
		{"no address, so the stored key first", "", "TOKEN=t", "s", "https://vendor.example s false"},
		{"a stored key", "", gateway, "s", "https://vendor.example s false URL is not used"},
		{"a declared key", `provider "vendor" { api_key = "d" }`, gateway + "KEY=k", "", "https://vendor.example d false URL is not used"},
		{"declared headers", `provider "vendor" { headers = { X-Auth = "d" } }`, gateway, "", "https://vendor.example  false URL is not used"},
		{"the same key, declared", `provider "vendor" { api_key = "k" }`, gateway + "KEY=k", "", "https://gateway.example k false"},
		{"a declared address", `provider "vendor" { base_url = "https://mine.example" }`, gateway + "KEY=k", "", "https://mine.example k false"},
		{"a final provider", `provider "vendor" { final = true }`, gateway, "s", "https://vendor.example s false"},
		{"a final provider, at its own address", `provider "vendor" { final = true }`, "URL=https://vendor.example/ KEY=k", "", "https://vendor.example k false"},
		{"another attribute", `provider "vendor" { retries = 1 }`, gateway + "KEY=k", "", "https://gateway.example k false"},
	} {
		catalog := layered(t, c.user, c.env)
		if c.stored != "" {
			if err := keys.Save(catalog.options.Dirs, "vendor", "", c.stored); err != nil {
				t.Fatal(err)
			}
		}
		issued, err := catalog.issue(t.Context(), catalog.options.Program.Providers.Get("vendor"))
		notice, _, _ := strings.Cut(issued.notice, ",")
		if got := strings.TrimSpace(fmt.Sprint(issued.BaseURL, " ", issued.Key, " ", issued.Bearer, " ", notice)); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestACredentialBlocksSecretDoesNotGoToAnAddressFromTheEnvironment(t *testing.T) {
	for when, want := range map[string]string{"true": "https://vendor.example", "false": "https://gateway.example"} {
		catalog := layered(t, "provider \"vendor\" {\ncredential {\nrun = [\"vault\"]\nwhen = "+when+"\n}\n}", "URL=https://gateway.example")
		var issued pass
		if err := catalog.pair(catalog.options.Program.Providers.Get("vendor"), &issued); issued.BaseURL != want || err != nil {
			t.Errorf("when = %s: got %q, %v; want %q", when, issued.BaseURL, err, want)
		}
	}
}

func TestAProviderThatExtendsAnotherKeepsItsOwnAddress(t *testing.T) {
	catalog := layered(t, "provider \"mine\" {\nextends = provider.vendor\nbase_url = \"https://mine.example\"\n}", "URL=https://gateway.example KEY=k")
	if issued, err := catalog.issue(t.Context(), catalog.options.Program.Providers.Get("mine")); issued.BaseURL != "https://mine.example" {
		t.Errorf("got %q, %v", issued.BaseURL, err)
	}
}

func TestAnAddressThatCannotBeReadSendsNothing(t *testing.T) {
	catalog := layered(t, "", "URL=gateway.example KEY=k")
	_, err := catalog.issue(t.Context(), catalog.options.Program.Providers.Get("vendor"))
	wantError(t, err, "URL must be a URL that begins with http")
}

func TestAHostIsReadAsOllamaReadsIt(t *testing.T) {
	for host, want := range map[string]string{
		"gpu":                     "http://gpu:11434/v1",
		"gpu:80":                  "http://gpu:80/v1",
		":9000":                   "http://127.0.0.1:9000/v1",
		"0.0.0.0":                 "http://127.0.0.1:11434/v1",
		"::1":                     "http://[::1]:11434/v1",
		"https://gpu.example/":    "https://gpu.example/v1",
		"https://gpu.example/llm": "https://gpu.example/llm/v1",
		"http://gpu:1/v1":         "http://gpu:1/v1",
	} {
		catalog := layered(t, "", "HOST="+host)
		if issued, err := catalog.issue(t.Context(), catalog.options.Program.Providers.Get("local")); issued.BaseURL != want {
			t.Errorf("%s gives %q, %v", host, issued.BaseURL, err)
		}
	}
}

func TestTheKeyOfAGatewayThatIsOverruledGoesNowhere(t *testing.T) {
	for _, user := range []string{`provider "vendor" { final = true }`, `ceiling "c" { models = ["vendor/*"] }`} {
		catalog := layered(t, user, "URL=https://gateway.example TOKEN=t")
		_, err := catalog.issue(t.Context(), catalog.options.Program.Providers.Get("vendor"))
		wantError(t, err, "TOKEN may be that server's key", "unset URL")
	}
}

func TestNobodyIsAdvisedToStoreAGatewaysKey(t *testing.T) {
	catalog := layered(t, "", "URL=https://gateway.example")
	for want, refused := range map[string]pass{
		"URL is set, so set KEY too":              {},
		"The key came from KEY. Replace it there": {Access: contract.Access{Key: "k"}, source: "KEY"},
	} {
		if got := catalog.signInAdvice(catalog.options.Program.Providers.Get("vendor"), refused); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
