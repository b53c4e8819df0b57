//go:build unix

package policy

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"indus/dsl"
)

func (c *court) grant(verdict Verdict) {
	c.t.Helper()
	if verdict.Decision != ask {
		c.t.Fatalf("nothing was asked: %+v", verdict)
	}
	if err := c.grants.Add(verdict.Grant, false); err != nil {
		c.t.Fatal(err)
	}
}

func TestQuestionShowsWhatItWouldGrant(t *testing.T) {
	c := newCourt(t, "")
	for want, verdict := range map[string]Verdict{
		"go test *, tail *":               c.bash("ask", "cd sub && go test ./a | tail -3; go test ./b"),
		"rm -rf build":                    c.bash("ask", "rm -rf build"),
		"python3 -c 'import os'":          c.bash("ask", `python3 -c "import os"`),
		"npm install * (sandbox network)": c.bashIn("ask", dsl.SandboxNetwork, "npm install left-pad"),
		"cat .env":                        c.bash("auto", "cat .env"),
		"write TOP/work/**":               c.edit("ask", "sub/notes.txt"),
		"read TOP/work/.env":              c.read("auto", ".env"),
		"read TOP/elsewhere/**":           c.read("auto", "../elsewhere/file"),
		"read TOP/home/notes":             c.read("auto", "../home/notes"),
		"web_fetch example.com":           c.fetch("auto", "https://example.com/a?key=secret"),
	} {
		if got := strings.ReplaceAll(verdict.Grant.String(), c.top, "TOP"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		c.grant(verdict)
	}
	c.expect(allow, c.bash, "ask", "go test -race ./... | tail", "rm -rf build", "npm install", "cat .env")
	c.expect(ask, c.bash, "ask", "go build", "rm -rf build /", "python3 -c 'import sys'", "go test; make", "cat .env ~/.ssh/id_rsa")
	c.expect(allow, c.edit, "ask", "main.go")
	c.expect(ask, c.edit, "ask", "../elsewhere/file")
	c.expect(allow, c.fetch, "auto", "https://example.com/b")
	c.expect(ask, c.fetch, "auto", "https://example.org/")
}

func TestGrantAnswersOnlyTheQuestionThatWasAsked(t *testing.T) {
	c := newCourt(t, "")
	c.grant(c.bash("ask", "cat main.go"))
	c.grant(c.edit("ask", "main.go"))
	c.grant(c.bashIn("auto", dsl.SandboxNetwork, "npm install"))
	c.expect(ask, c.bash, "ask", "cat .env")
	c.expect(ask, c.edit, "ask", ".git/config")
	in := func(sandbox dsl.Sandbox) func(modes, script string) Verdict {
		return func(modes, script string) Verdict { return c.bashIn(modes, sandbox, script) }
	}
	c.expect(allow, in(dsl.SandboxNetwork), "auto", "npm install x")
	c.expect(ask, in(dsl.SandboxNetwork), "auto", "cat main.go", "npm install && curl other.test")
	c.expect(ask, in(dsl.SandboxOff), "auto", "npm install")
}

func TestOneAnswerSettlesTheWholeCall(t *testing.T) {
	c := newCourt(t, pushRule)
	for _, script := range append([]string{"cat .env > ../x; make | tee .git/x", "ls > $OUT", "cd .ssh/../.env"}, unreadable...) {
		c.grants = NewGrants(c.options.Dirs, c.options.Workspace)
		c.grant(c.bashIn("ask", dsl.SandboxOff, script))
		if got := c.bashIn("ask", dsl.SandboxOff, script); got.Decision != allow {
			t.Errorf("%.40q: got %.200v", script, got)
		}
	}
}

func TestAlwaysIsKeptForTheRepository(t *testing.T) {
	c := newCourt(t, "")
	var sessions sync.WaitGroup
	var scripts []string
	for number := range 20 {
		script := fmt.Sprint("./task-", number)
		scripts = append(scripts, script)
		grant := c.bash("ask", script).Grant
		sessions.Go(func() {
			if err := NewGrants(c.options.Dirs, c.options.Workspace).Add(grant, true); err != nil {
				t.Error(err)
			}
		})
	}
	sessions.Wait()
	c.grant(c.bash("ask", "make"))

	worktree := c.options.Workspace
	worktree.Root += "-2"
	c.grants = NewGrants(c.options.Dirs, worktree)
	c.expect(allow, c.bash, "ask", scripts...)
	c.expect(ask, c.bash, "ask", "make")

	worktree.Project += "-2"
	c.grants = NewGrants(c.options.Dirs, worktree)
	c.expect(ask, c.bash, "ask", scripts...)
}

func TestDamagedGrantsGrantNothingAndAreNotOverwritten(t *testing.T) {
	c := newCourt(t, "")
	c.write(c.grants.path)
	if err := os.WriteFile(c.grants.path, []byte(`{"permits": [{"tool": "bash", "open": true}`), 0o600); err != nil {
		t.Fatal(err)
	}
	verdict := c.bash("ask", "make")
	if err := c.grants.Add(verdict.Grant, true); verdict.Decision != ask || err == nil || !strings.Contains(err.Error(), c.grants.path) {
		t.Errorf("got %s, %v", verdict.Decision, err)
	}
	c.expect(allow, c.bash, "ask", "make")
}
