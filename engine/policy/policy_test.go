//go:build unix

package policy

import (
	"fmt"
	"strings"
	"testing"

	"indus/dsl"
	"indus/engine/contract"
)

func TestBundledModes(t *testing.T) {
	c := newCourt(t, "")
	for mode, want := range map[string]string{
		"auto":      "allow allow allow ask ask workspace",
		"ask":       "allow ask ask ask ask workspace",
		"plan":      "allow deny allow ask ask read-only",
		"yolo":      "allow allow allow allow allow off",
		"yolo plan": "allow deny allow ask ask read-only",
		"ask plan":  "allow deny ask ask ask read-only",
	} {
		got := fmt.Sprint(c.read(mode, "main.go").Decision, " ", c.edit(mode, "main.go").Decision, " ", c.bash(mode, "make").Decision, " ",
			c.fetch(mode, "https://example.com").Decision, " ", c.read(mode, "../elsewhere/file").Decision, " ", c.bash(mode, "make").Sandbox)
		if got != want {
			t.Errorf("%s: got %s, want %s", mode, got, want)
		}
	}
	c.expect(ask, c.bash, "", "make")
}

func TestOrderOfPrecedence(t *testing.T) {
	c := newCourt(t, `
		rule "open" {
		  decision = "allow"
		  paths    = ["db/**"]
		}
		rule "careful" {
		  decision = "ask"
		  paths    = ["db/migrations"]
		}
		rule "never" {
		  decision = "deny"
		  paths    = ["*.lock"]
		  reason   = "A tool writes those."
		}`)
	c.expect(allow, c.edit, "ask", "db/schema.sql")
	c.expect(ask, c.edit, "yolo", "db/migrations/1.sql")
	c.expect(deny, c.edit, "yolo", "db/migrations/x.lock")
	c.expect(deny, c.edit, "plan", "db/schema.sql", "db/migrations/1.sql")

	c.grant(c.edit("auto", "db/migrations/1.sql"))
	c.expect(allow, c.edit, "auto", "db/migrations/1.sql")
	c.expect(deny, c.edit, "plan", "db/migrations/1.sql")

	got := c.edit("auto", "go.lock")
	if got.Rule.Name != "never" || got.Subject != c.path("go.lock") || got.Reason != "rule \"never\" denies `"+got.Subject+"`: A tool writes those." {
		t.Errorf("got %+v", got)
	}
}

func TestOutsideLeavesOutScratchSpace(t *testing.T) {
	c := newCourt(t, "")
	c.expect(allow, c.edit, "auto", "/dev/null", "../temp/x", "../common/x")
	c.expect(allow, c.read, "auto", "../spill/bash-1.txt")
	c.expect(ask, c.edit, "auto", "../spill/bash-1.txt", "../work-2/x", "../home/x")
}

func TestLinkIsJudgedAndShownAsItsRealPath(t *testing.T) {
	c := newCourt(t, "")
	c.link("out", "../elsewhere")
	c.link("dangling", "../elsewhere/not/yet")
	c.link("chain", "dangling")
	c.link("innocent", ".env")
	c.link("loop", "loop")
	for name, want := range map[string]string{
		"out/file": "../elsewhere/file",
		"out/new":  "../elsewhere/new",
		"dangling": "../elsewhere/not/yet",
		"chain/x":  "../elsewhere/not/yet/x",
	} {
		if got := c.edit("auto", name); got.Decision != ask || got.Subject != c.path(want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
	c.expect(ask, c.read, "auto", "innocent")
	c.expect(ask, c.bash, "auto", "echo x > out/../stray")
	c.expect(allow, c.read, "auto", "loop/x")
}

func TestBundledRulesAskExceptUnderYolo(t *testing.T) {
	c := newCourt(t, "")
	c.link(".env.production", "main.go")
	secrets := []string{".env", "sub/.env.local", ".env.production", "../home/.ssh/id_rsa", "../temp/.netrc"}
	own := []string{".git/config", ".git/hooks/pre-commit", ".indus.hcl", "sub/.indus/tools.hcl", ".mcp.json"}
	c.expect(ask, c.read, "auto", secrets...)
	c.expect(ask, c.edit, "auto", own...)
	c.expect(ask, c.read, "yolo auto", secrets...)
	c.expect(allow, c.read, "yolo", secrets...)
	c.expect(allow, c.edit, "yolo", own...)
	c.expect(allow, c.read, "auto", ".env.example", "environment.go", ".git/config", ".indus.hcl")
	c.expect(allow, c.edit, "auto", ".gitignore", ".github/workflows/ci.yml")
}

func TestNoModeOrRuleOpensKeysTrustOrSockets(t *testing.T) {
	c := newCourt(t, `rule "all" { decision = "allow" }`)
	c.link("shortcut", "../home/private")
	c.expect(deny, c.read, "yolo", "../home/private/keys.json", "shortcut/keys.json")
	c.expect(deny, c.edit, "yolo", "../home/private/trust.json")
	c.expect(deny, c.bash, "yolo", "cat ~/private/keys.json", "echo x >> $HOME/private/trust.json", `nc -U "$TMPDIR/sockets/1"`)
}

func TestSearchShowsNoFileThatARuleGuards(t *testing.T) {
	c := newCourt(t, `
		rule "vault" {
		  decision = "deny"
		  paths    = ["vault/"]
		  except   = ["README.md"]
		}
		rule "frozen" {
		  decision = "deny"
		  effects  = ["write"]
		  paths    = ["main.go"]
		}
		rule "push" {
		  decision = "deny"
		  commands = ["git push *"]
		  except   = ["git push --dry-run"]
		}`)
	shown := func(modes, root string) (names []string) {
		visible := c.policy.Visible(c.call(modes, "grep", dsl.Read, contract.Reach{Paths: []string{c.path(root)}}))
		for _, name := range []string{"main.go", ".env", "vault/key", "vault/README.md", "../home/private/keys.json"} {
			if visible(c.path(name)) {
				names = append(names, name)
			}
		}
		return names
	}
	for _, test := range []struct{ modes, root, want string }{
		{"auto", ".", "[main.go vault/README.md]"},
		{"yolo", ".", "[main.go .env vault/README.md]"},
		{"auto", ".env", "[main.go .env vault/README.md]"},
	} {
		if got := fmt.Sprint(shown(test.modes, test.root)); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestCallersBindTheirSubagents(t *testing.T) {
	c := newCourt(t, `
		rule "intern-never" {
		  decision = "deny"
		  when     = session.agent == "intern"
		  commands = ["deploy *"]
		}
		rule "lead-may" {
		  decision = "allow"
		  when     = session.agent == "lead"
		  commands = ["make *"]
		}
		rule "broken" {
		  decision = "deny"
		  when     = session.tools[3] == "x"
		  commands = ["risky *"]
		}`)
	as := func(agents, script string) Verdict {
		call := c.call("ask", "bash", dsl.Execute, contract.Reach{Script: script})
		call.Scopes = nil
		for _, agent := range strings.Fields(agents) {
			call.Scopes = append(call.Scopes, dsl.Scope{Session: dsl.SessionFacts{Agent: agent}})
		}
		return c.policy.Judge(call)
	}
	c.expect(deny, as, "lead intern", "deploy")
	c.expect(ask, as, "lead intern", "make")
	c.expect(allow, as, "lead", "make")
	c.expect(ask, as, "lead", "deploy")
	c.expect(deny, as, "lead", "risky")
}

func TestRuleNamesToolsAndServers(t *testing.T) {
	c := newCourt(t, `
		mcp "tracker" { run = ["tracker"] }
		rule "trusted" {
		  decision = "allow"
		  tools    = [mcp.tracker]
		}`)
	from := func(modes, server string) Verdict {
		call := c.call(modes, "mcp__"+server+"__search", dsl.Network, contract.Reach{})
		call.Server = server
		return c.policy.Judge(call)
	}
	c.expect(allow, from, "auto", "tracker")
	c.expect(ask, from, "auto", "other")
}

func TestSandboxOfACommand(t *testing.T) {
	c := newCourt(t, sandboxRules)
	for _, test := range []struct{ mode, wanted, script, want string }{
		{"auto", "", "go mod tidy", "allow network"},
		{"auto", "", "cd sub && timeout 60 go mod tidy 2>&1", "allow network"},
		{"auto", "", "go mod tidy; curl other.test", "allow workspace"},
		{"auto", "", "GOFLAGS=-toolexec=x go mod tidy", "allow workspace"},
		{"auto", "", "go() { curl other.test; }; go mod tidy", "allow workspace"},
		{"ask", "", "make check", "allow read-only"},
		{"plan", "", "go mod tidy", "allow read-only"},
		{"auto", "network", "go mod tidy", "allow network"},
		{"auto", "workspace", "make", "allow workspace"},
		{"auto", "off", "go mod tidy", "ask off"},
		{"auto", "network", "go mod tidy && curl other.test", "ask network"},
		{"auto", "network", "true", "ask network"},
		{"plan", "workspace", "make", "deny workspace"},
		{"plan", "network", "go mod tidy", "deny network"},
		{"yolo", "network", "make", "allow off"},
	} {
		got := c.bashIn(test.mode, dsl.Sandbox(test.wanted), test.script)
		if fmt.Sprint(got.Decision, " ", got.Sandbox) != test.want {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

func TestSandboxOfADeclaredTool(t *testing.T) {
	c := newCourt(t, "")
	for _, test := range []struct{ mode, effect, granted, want string }{
		{"auto", "exec", "off", "allow off"},
		{"yolo", "exec", "read-only", "allow read-only"},
		{"plan", "read", "", "allow read-only"},
		{"plan", "read", "network", "deny read-only"},
		{"auto", "network", "", "ask network"},
		{"plan", "network", "", "ask read-only"},
	} {
		reach := contract.Reach{Argv: []string{"docker", "ps"}, Granted: dsl.Sandbox(test.granted)}
		got := c.policy.Judge(c.call(test.mode, "containers", dsl.Effect(test.effect), reach))
		if fmt.Sprint(got.Decision, " ", got.Sandbox) != test.want {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

func TestShellAsksWhereThereIsNoSandbox(t *testing.T) {
	c := newCourt(t, sandboxRules)
	c.options.CanSandbox = false
	c.policy = New(c.options)
	c.expect(ask, c.bash, "auto", "make")
	c.expect(ask, c.bash, "plan", "make", "make check")
	c.expect(allow, c.bash, "auto", "go mod tidy")
	c.expect(allow, c.bash, "yolo", "make")
	c.expect(allow, c.edit, "auto", "main.go")
	if got := c.bash("auto", "make"); got.Sandbox != dsl.SandboxOff {
		t.Errorf("it is said to run in %q", got.Sandbox)
	}
}

func BenchmarkJudge(b *testing.B) {
	c := newCourt(b, pushRule+sandboxRules)
	for name, script := range map[string]string{
		"simple":   "true",
		"pipeline": `cd sub && go test ./... -run 'TestA|TestB' 2>&1 | tee out.log | grep -v "$SKIP" > ../main.go; git add -A && git commit -m "$(date)"`,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				c.bash("auto", script)
			}
		})
	}
	b.Run("edit", func(b *testing.B) {
		for b.Loop() {
			c.edit("auto", "sub/notes.txt")
		}
	})
	b.Run("visible", func(b *testing.B) {
		visible, path := c.policy.Visible(c.call("auto", "grep", dsl.Read, contract.Reach{})), c.path("a/b/c/d.go")
		for b.Loop() {
			visible(path)
		}
	})
}
