//go:build unix

package policy

import (
	"fmt"
	"strings"
	"testing"

	"indus/dsl"
	"indus/engine/contract"
)

func ruleOf(decision dsl.Decision, attributes string) string {
	return fmt.Sprintf("rule %q {\n decision = %[1]q\n %s\n}\n", decision, attributes)
}

func TestPatternIsReadAsAShellWouldReadIt(t *testing.T) {
	c := newCourt(t, ruleOf(deny, `commands = [
	  "psql -c 'DROP *'", "git commit -m \"wip\"", "rm -rf ~", "chmod -R * $HOME",
	  "npm {publish,unpublish} *", "git push:*", "STAGE=prod make *",
	]`))
	c.expect(deny, c.bash, "auto", `psql -c "DROP TABLE x"`, "git commit -m wip", "rm -rf ~", `rm -rf "$HOME"`, "chmod -R 777 ~",
		"npm publish", "npm unpublish x", "git push", "git push origin", "STAGE=prod make deploy", "env A=1 STAGE=prod make")
	c.expect(allow, c.bash, "auto", `psql -c "SELECT 1"`, "git commit -m done", "rm -rf build", "npm test", "git pull", "STAGE=dev make", "make")

	c = newCourt(t, ruleOf(allow, `commands = ["~/bin/lint *", "npm run test:*", "go {vet,test} *"]`))
	c.expect(allow, c.bash, "ask", "~/bin/lint a", "npm run test:unit", "go vet", "go test ./...")
	c.expect(ask, c.bash, "ask", "lint a", "npm run test", "go run .")
}

func TestPatternWithTooManyChoicesErrsTowardsRestricting(t *testing.T) {
	pattern, script := `commands = ["x`+strings.Repeat(" {a,b}", 60)+`", "y {1..999999999}"]`, "x"+strings.Repeat(" a", 60)
	c := newCourt(t, ruleOf(deny, pattern))
	c.expect(deny, c.bash, "auto", script)
	c = newCourt(t, ruleOf(allow, pattern))
	c.expect(ask, c.bash, "ask", script)
}

func TestScriptIsCaughtWhenAShellIsGivenIt(t *testing.T) {
	c := newCourt(t, ruleOf(deny, `commands = ["./scripts/deploy.sh *"]`)+ruleOf(allow, `commands = ["check.sh", "bash lint.sh"]`))
	c.expect(deny, c.bash, "auto", "bash scripts/deploy.sh", "sh -e ./scripts/deploy.sh prod", ". scripts/deploy.sh")
	c.expect(allow, c.bash, "auto", "bash scripts/test.sh", "cat scripts/deploy.sh", `source "$venv/activate"`)
	c.expect(allow, c.bash, "ask", "bash lint.sh")
	c.expect(ask, c.bash, "ask", "bash check.sh")
}

func TestRemovingAFolderTouchesWhatItHolds(t *testing.T) {
	c := newCourt(t, ruleOf(deny, "effects = [\"write\"]\n paths = [\"db/migrations/**\", \"sub/absent\"]"))
	c.write("db/migrations/1.sql", "db/seed.sql")
	c.expect(deny, c.bash, "auto", "rm -rf db", "rm -rf *", "mv db old", "git rm -r db", "git checkout HEAD~ -- db/migrations/1.sql")
	c.expect(allow, c.bash, "auto", "rm db/seed.sql", "mv main.go db", "mkdir -p db", "ls db", "rm -rf sub", "git checkout db/migrations")
}

func TestExcludedFileIsNotTouched(t *testing.T) {
	c := newCourt(t, "")
	c.expect(allow, c.bash, "auto", "grep -r x --exclude=.env .", "tar -cf a.tar --exclude .env .")
	c.expect(ask, c.bash, "auto", "grep x --exclude=a .env", "grep x --exclude a .env")
}

func TestHostIsFoundWithoutAScheme(t *testing.T) {
	c := newCourt(t, ruleOf(deny, `hosts = ["*.prod.test", "example.org:443"]`))
	c.expect(deny, c.bash, "yolo", "curl api.prod.test/x", "ssh me@a.prod.test uptime", "psql -h db.prod.test", "mysql --host=db.prod.test",
		"scp main.go a.prod.test:/srv", "git clone git@a.prod.test:team/x", "curl https://example.org/")
	c.expect(allow, c.bash, "yolo", "grep -r a.prod.test .", "git commit -m a.prod.test", "scp a.prod.test b.test:", "curl http://example.org/")
}

func TestExceptTakesHostsBackOut(t *testing.T) {
	c := newCourt(t, ruleOf(deny, "hosts = [\"*\"]\n except = [\"*.example.com\"]"))
	c.expect(deny, c.fetch, "yolo", "https://other.test")
	c.expect(allow, c.fetch, "yolo", "https://docs.example.com")
	c.expect(allow, c.bash, "yolo", "curl -o page.html https://docs.example.com")
}

func TestStarInTheNameOfAServersTool(t *testing.T) {
	c := newCourt(t, `mcp "forge" { run = ["forge"] }`+"\n"+ruleOf(deny, `tools = ["mcp__forge__delete_*"]`))
	call := func(modes, tool string) Verdict {
		return c.policy.Judge(c.call(modes, tool, dsl.Network, contract.Reach{}))
	}
	c.expect(deny, call, "yolo", "mcp__forge__delete_branch")
	c.expect(allow, call, "yolo", "mcp__forge__list")
}

func TestWhatDeniesTheNetworkDeniesASandboxThatHasIt(t *testing.T) {
	for mode, rules := range map[string]string{
		"auto":    ruleOf(deny, `effects = ["network"]`),
		"offline": "mode \"offline\" {\n extends = mode.auto\n network = \"deny\"\n}\n",
	} {
		c := newCourt(t, rules+sandboxRules)
		got := fmt.Sprint(c.bashIn(mode, dsl.SandboxNetwork, "make").Decision, " ", c.bashIn(mode, dsl.SandboxOff, "make").Decision, " ",
			c.bash(mode, "go mod tidy").Decision, " ", c.bash(mode, "go mod tidy").Sandbox)
		if got != "deny deny allow workspace" {
			t.Errorf("%s: got %s", mode, got)
		}
	}
}

func TestFilterDoesNotCostACommandItsNetwork(t *testing.T) {
	c := newCourt(t, sandboxRules+"\n"+ruleOf(allow, "commands = [\"docker ps\"]\n sandbox = \"off\""))
	for _, test := range []struct{ mode, wanted, script, want string }{
		{"auto", "", "go mod tidy 2>&1 | tail -5 && echo done", "allow network"},
		{"auto", "network", "go mod tidy | grep -v downloading", "allow network"},
		{"auto", "", "make | tail", "allow workspace"},
		{"auto", "", "tail main.go", "allow workspace"},
		{"auto", "network", "tail main.go", "ask network"},
		{"auto", "", "go mod tidy | ./tail", "allow workspace"},
		{"auto", "", `go mod tidy; head main.go > "$where"`, "allow workspace"},
		{"auto", "", "docker ps | tail", "allow network"},
		{"plan", "", "go mod tidy | tail", "allow read-only"},
	} {
		got := c.bashIn(test.mode, dsl.Sandbox(test.wanted), test.script)
		if fmt.Sprint(got.Decision, " ", got.Sandbox) != test.want {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}
