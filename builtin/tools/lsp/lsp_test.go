package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"indus/dsl"
	"indus/dsl/dsltest"
	"indus/engine/contract"
	"indus/engine/process"
	"indus/engine/workspace/file"
)

// bench is a service over a folder, and a caller of the tool who may not see files named "secret".
type bench struct {
	contract.Caller
	t       testing.TB
	root    string
	service contract.Service
}

func open(t testing.TB, source string, files map[string]string) *bench {
	t.Helper()
	temporary, _ := filepath.EvalSymlinks(t.TempDir())
	b := &bench{t: t, root: filepath.Join(temporary, "a project")}
	for name, text := range files {
		b.write(name, text)
	}
	processes := process.New(process.Options{Dirs: contract.Dirs{Home: os.Getenv("HOME")}})
	b.service = New(contract.ServiceOptions{
		Program:   dsltest.Load(t, source),
		Workspace: contract.Workspace{Root: b.root, Cwd: b.root},
		Scope:     dsl.Scope{Workspace: dsl.WorkspaceFacts{Root: b.root, Cwd: b.root}},
		Processes: processes,
	})
	t.Cleanup(func() {
		b.service.Close()
		processes.Close()
	})
	return b
}

func openFake(t *testing.T, manner string) *bench {
	self, _ := os.Executable()
	const block = "lsp \"fake\" {\n run = [%q]\n env = { FAKE_LSP = %q }\n extensions = [\".x\"]\n timeout = \"1m\"\n}"
	b := open(t, fmt.Sprintf(block, self, manner), map[string]string{"a.x": ""})
	b.expect(`{"action":"diagnostics","path":"a.x"}`, "a.x: clean")
	return b
}

func (b *bench) Visible(path string) bool { return !strings.HasPrefix(filepath.Base(path), "secret") }

func (b *bench) write(name, text string) string {
	path := filepath.Join(b.root, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		b.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		b.t.Fatal(err)
	}
	return path
}

// reply is the edits of one reply, made as the gate makes them.
type reply struct {
	*bench
	ctx    context.Context
	review contract.Review
}

func (b *bench) reply() *reply {
	return &reply{b, b.t.Context(), b.service.(contract.Reviewer).NewReview()}
}

// change replaces a file's content. Nil deletes it.
func (r *reply) change(name string, content []byte) *reply {
	path := filepath.Join(r.root, name)
	old, _ := os.ReadFile(path)
	r.review.Before(r.ctx, []string{path}, func() (string, error) { return file.Diff(name, old, content), nil })
	if content != nil {
		r.write(name, string(content))
	} else if err := os.Remove(path); err != nil {
		r.t.Fatal(err)
	}
	return r
}

func (r *reply) edit(name, text string) *reply { return r.change(name, []byte(text)) }

func (r *reply) findings() string { return r.review.Findings(r.ctx, r.Visible) }

// finds checks that the findings have one line for each that is wanted, and that it starts so.
func (r *reply) finds(want ...string) {
	r.t.Helper()
	got := r.findings()
	if !slices.EqualFunc(slices.Collect(strings.Lines(got)), want, strings.HasPrefix) {
		r.t.Errorf("\ngot  %q\nwant %q", got, want)
	}
}

func (b *bench) edit(name, text, want string) {
	b.t.Helper()
	if got := b.reply().edit(name, text).findings(); got != want {
		b.t.Errorf("after writing %q:\ngot  %q\nwant %q", text, got, want)
	}
}

// hurry has the reply wait only briefly, for a report that will not come. The result undoes that.
func (r *reply) hurry() func() {
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Second)
	r.ctx = ctx
	return func() {
		cancel()
		r.ctx = r.t.Context()
	}
}

func (b *bench) editInVain(name, text string) {
	b.t.Helper()
	r := b.reply()
	defer r.hurry()()
	if got := r.edit(name, text).findings(); !strings.Contains(got, "are unknown") {
		b.t.Errorf("after writing %q: got %q, want unknown", text, got)
	}
}

func (b *bench) services() map[string]contract.Service {
	return map[string]contract.Service{kind: b.service}
}

func (b *bench) ask(args string) string {
	use := &contract.Use{Args: json.RawMessage(args), Workspace: contract.Workspace{Cwd: b.root}, Services: b.services(), Caller: b}
	output, err := Tool{}.Run(b.t.Context(), use)
	if err != nil {
		return "failed: " + err.Error()
	}
	return output.Text
}

func (b *bench) expect(args, want string) {
	b.t.Helper()
	if got := b.ask(args); !strings.Contains(got, want) {
		b.t.Errorf("%s:\ngot  %q\nwant %q", args, got, want)
	}
}

func TestAnEditIsToldOnlyOfNewErrors(t *testing.T) {
	for _, manner := range []string{"numbered", "unnumbered", "pull"} {
		t.Run(manner, func(t *testing.T) {
			t.Parallel()
			b := openFake(t, manner)
			b.edit("a.x", "bad one", "a.x:1:1: error: bad one")
			b.edit("a.x", "\nbad one\nbad two", "a.x:3:1: error: bad two\na.x: earlier errors that remain: 1")
			b.edit("a.x", "good", "")
			b.edit("a.x", "bad one", "a.x:1:1: error: bad one")
			b.edit("notes.txt", "bad", "")
		})
	}
}

func TestAReportOnAnOlderVersionIsNeverClean(t *testing.T) {
	for _, manner := range []string{"numbered", "unnumbered"} {
		t.Run(manner, func(t *testing.T) {
			t.Parallel()
			b := openFake(t, manner)
			b.editInVain("a.x", "good, and late")
			b.editInVain("a.x", "bad, and mute")
			b.write("a.x", "good again")
			b.ask(`{"action":"diagnostics","path":"a.x"}`)
			b.edit("a.x", "bad", "a.x:1:1: error: bad")
			b.edit("a.x", "good", "")
		})
	}
}

func TestAServerThatIsStillCheckingIsNeverClean(t *testing.T) {
	t.Parallel()
	openFake(t, "numbered").editInVain("a.x", "busy")
}

func TestACrashedServerSaysWhyAndRestarts(t *testing.T) {
	b := openFake(t, "numbered")
	b.edit("a.x", "crash", `Diagnostics are unknown: language server "fake": it exited with status 9; its last output was: Now using node v20 out of memory`)
	b.write("a.x", "good")
	b.edit("a.x", "bad", "a.x:1:1: error: bad")
}

func TestEachStartGetsOneLongWait(t *testing.T) {
	b := openFake(t, "numbered")
	server := b.service.(*service).all()[0]
	for range 2 {
		if !server.cold() || server.cold() {
			t.Error("the first review after a start, and no other, is to wait for it")
		}
		c, err := server.keeper.Get(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		server.keeper.Drop(c, nil) // as when it dies between two uses
	}
}

func TestPositionsCountUTF16HoweverAFileIsSaved(t *testing.T) {
	b := openFake(t, "numbered")
	for _, text := range []string{"😀 names name\n\tname\n", "\uFEFF😀 names name\r\n\tname\r\n"} {
		b.write("a.x", text)
		b.expect(`{"action":"hover","path":"a.x","line":1,"symbol":"name"}`, "0\n9")
		b.expect(`{"action":"hover","path":"a.x","line":2}`, "1\n1")
	}
}

func TestABadCallSaysWhatIsWrong(t *testing.T) {
	b := openFake(t, "numbered")
	b.write("a.x", "one two")
	b.write("huge.x", strings.Repeat("x", largestFile+1))
	for args, want := range map[string]string{
		`{"action":"hover"}`:                                        "needs a path, a symbol, or both",
		`{"action":"hover","path":"a.x"}`:                           "needs a symbol",
		`{"action":"hover","path":"a.x","line":9}`:                  "a.x has no line 9",
		`{"action":"hover","path":"a.x","line":-1}`:                 "a.x has no line -1",
		`{"action":"hover","path":"a.x","line":1,"symbol":"three"}`: `"three" is not on line 1, which is: one two`,
		`{"action":"hover","path":"a.x","symbol":"three"}`:          `"three" is not in a.x`,
		`{"action":"diagnostics","path":"gone.x"}`:                  "gone.x: no such file",
		`{"action":"diagnostics","path":"huge.x"}`:                  "at most 4 MiB",
		`{"action":"diagnostics","path":"a.txt"}`:                   "no installed language server",
		`{"action":"diagnostics","path":"../a.x"}`:                  "no installed language server",
	} {
		b.expect(args, want)
	}
}

func TestAnEditThroughALinkIsReviewed(t *testing.T) {
	b := openFake(t, "numbered")
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(b.root, link); err != nil {
		t.Skip(err)
	}
	r := b.reply()
	r.review.Before(t.Context(), []string{filepath.Join(link, "a.x")}, func() (string, error) { return "", nil })
	b.write("a.x", "bad")
	r.finds("a.x:1:1: error: bad")
}

func TestAFileThatWasOpenMayBeDeleted(t *testing.T) {
	b := openFake(t, "numbered")
	b.edit("b.x", "bad", "b.x:1:1: error: bad")
	if err := os.Remove(filepath.Join(b.root, "b.x")); err != nil {
		t.Fatal(err)
	}
	b.edit("a.x", "good", "")
	if got := b.ask(`{"action":"diagnostics"}`); got != "a.x: clean\nOther files are unknown; give a path to check one." {
		t.Errorf("got %q", got)
	}
}

func TestTheToolIsOfferedWhereAnInstalledServerFits(t *testing.T) {
	for _, c := range []struct {
		program, file string
		want          bool
	}{{"sh", "x.mod", true}, {"sh", "other", false}, {"no-such-program", "x.mod", false}} {
		block := fmt.Sprintf("lsp \"x\" {\n run = [%q]\n extensions = [\".x\"]\n roots = [\"x.mod\"]\n}", c.program)
		b := open(t, block, map[string]string{c.file: ""})
		if got := (Tool{}).Offered(b.services()); got != c.want || got && b.service.Status()[0].State != "idle" {
			t.Errorf("%+v: offered %v, status %+v", c, got, b.service.Status())
		}
	}
}
