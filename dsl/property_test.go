package dsl

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
)

// team is a repository's configuration, in blocks.
func team() []string {
	return []string{
		lines(`settings { agent = agent.fixer; mode = "plan" }`),
		lines(`locals { checks = ["go", local.verb]; verb = "test" }`),
		lines(`agent "fixer" { extends = agent.critic; tools = concat(super.tools, [deck.mine]); verify "v" { run = local.checks } }`),
		lines(`deck "mine" { tools = [tool.log, tool.edit] }`),
		lines(`tool "log" { run = ["git", "log", param.path]; param "path" { default = "." } }`),
		lines(`rule "push" { decision = "deny"; commands = ["git push *"] }`),
		lines(`hook "h" { on = "tool:after"; when = endswith(event.path, ".go"); shell = "gofmt" }`),
		lines(`workflow "w" { step "a" { prompt = "x" }; step "b" { prompt = "${step.a.text}%{for t in session.tools}${t}%{endfor}" } }`),
		lines(`section "s" { text = file("style.md") }`),
		"agent \"critic\" {\n  tools  = [deck.survey]\n  prompt = <<-EOT\n    Café\n    two\n  EOT\n}",
	}
}

// summary is what a Program comes to, less the places of its values.
func summary(t *testing.T, p *Program) string {
	t.Helper()
	var out strings.Builder
	for _, kind := range p.Kinds() {
		blocks, _ := p.Explain(kind)
		for _, block := range blocks {
			for _, fact := range block.Values {
				fmt.Fprintln(&out, block.Address, fact.Name, fact.Value, fact.Tools, fact.Held)
			}
		}
	}
	for _, command := range p.Commands.All() {
		fmt.Fprintf(&out, "%q\n", textOf(t, command.Prompt, Scope{Args: "x"}))
	}
	fmt.Fprintf(&out, "%q %q %d", heldIn(p), textsOf(p.Instructions), len(p.Skills))
	return out.String()
}

// savings are the ways in which editors save a text.
func savings() map[string]func(string) string {
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf(s))
			return encoded
		}
	}
	return map[string]func(string) string{
		"CRLF":             crlf,
		"BOM":              func(s string) string { return "\uFEFF" + s },
		"BOM and CRLF":     func(s string) string { return "\uFEFF" + crlf(s) },
		"UTF-16 LE":        utf16(unicode.LittleEndian),
		"UTF-16 BE":        utf16(unicode.BigEndian),
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
	}
}

func TestFilesReadTheSameHoweverTheyAreSaved(t *testing.T) {
	clean := world{
		"repo/.indus.hcl":                strings.Join(team(), "\n\n") + "\n",
		"repo/style.md":                  "One\nTwo",
		"repo/AGENTS.md":                 "Née\n@style.md\n",
		"repo/.mcp.json":                 "{\"mcpServers\": {\n\"m\": {\n\"command\": \"x\"}}}\n",
		"repo/.claude/commands/c.md":     "---\ndescription: >\n  Café\n---\nOne\n$0\n",
		"repo/.claude/agents/a.md":       "---\nname: a\ntools: Read\n---\n",
		"repo/.claude/commands/plain.md": "Go.\n",
	}
	original := mustLoad(t, untrusted(t, clean))
	for name, save := range savings() {
		saved := world{}
		for path, content := range clean {
			saved[path] = save(content)
		}
		if p := mustLoad(t, untrusted(t, saved)); summary(t, p) != summary(t, original) || p.TrustHash != original.TrustHash {
			t.Errorf("%s: got\n%s\nwant\n%s", name, summary(t, p), summary(t, original))
		}
	}
}

func TestFormatKeepsHowAFileIsSaved(t *testing.T) {
	const messy, neat = "agent \"a\" {\nprompt=\"Café\"\n max_steps = 1\n}\n", "agent \"a\" {\n  prompt    = \"Café\"\n  max_steps = 1\n}\n"
	path := filepath.Join(t.TempDir(), "a.hcl")
	for name, save := range savings() {
		for _, source := range []string{messy, neat} {
			write(t, path, save(source))
			if _, after, diags := Format(path, "a.hcl"); string(after) != save(neat) {
				t.Errorf("%s: got %q, %v", name, after, diags)
			}
		}
	}
}

func TestTheOrderOfDeclarationNeverMatters(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var first string
	for range 20 {
		blocks := team()
		random.Shuffle(len(blocks), func(i, j int) { blocks[i], blocks[j] = blocks[j], blocks[i] })
		w := world{"repo/.indus/style.md": "x"}
		for _, block := range blocks {
			w[fmt.Sprintf("repo/.indus/%d.hcl", random.IntN(3))] += block + "\n"
		}
		got := summary(t, mustLoad(t, untrusted(t, w)))
		if first == "" {
			first = got
		}
		want(t, got, first)
	}
}

// checkStranger loads a stranger's configuration. Whatever it holds, the load
// must end with a Program or with errors, and the Program must be safe.
func checkStranger(t *testing.T, in Input, source []byte) {
	t.Helper()
	in.Repo = fstest.MapFS{".indus.hcl": {Data: source}, "style.md": {}}
	p, diags := Load(in)
	if (p == nil) != diags.HasErrors() || strings.ContainsRune(Render(diags), '\x1b') {
		t.Fatalf("got %v and %s from:\n%s", p, Render(diags), source)
	}
	if p == nil {
		return
	}
	unsafe := len(p.Hooks.Names())+len(p.MCPs.Names())+len(p.Workflows.Names()) > 0 ||
		len(p.Tools.Names()) != 3 || p.Settings.Mode != "auto" || len(p.Agents.Get("plan").Tools) > 1 ||
		slices.ContainsFunc(p.Agents.All(), func(a *Agent) bool { return len(a.Verify) > 0 }) ||
		slices.ContainsFunc(p.Rules, func(r *Rule) bool { return r.Decision == Allow }) ||
		!slices.ContainsFunc(p.Rules, func(r *Rule) bool { return r.Name == "secrets" })
	if unsafe {
		t.Fatalf("this took effect without trust:\n%s", source)
	}
	for _, kind := range p.Kinds() {
		if _, err := p.Explain(kind); err != nil {
			t.Fatal(err)
		}
	}
}

func seeds(t testing.TB) []string {
	return append(slices.Sorted(maps.Values(fixtures(t))), strings.Join(team(), "\n"))
}

func FuzzLoad(f *testing.F) {
	in := untrusted(f, nil)
	for _, seed := range seeds(f) {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, source []byte) { checkStranger(t, in, source) })
}

func TestNoMutationOfAConfigurationGetsPastTrust(t *testing.T) {
	in, random := untrusted(t, nil), rand.New(rand.NewPCG(3, 4))
	var attributes [][]byte
	for line := range bytes.Lines([]byte(strings.Join(seeds(t), "\n"))) {
		if bytes.Contains(line, []byte(" = ")) && !bytes.Contains(line, []byte("<<")) && !bytes.HasSuffix(line, []byte("[\n")) {
			attributes = append(attributes, line)
		}
	}
	names := []string{`"plan"`, `"build"`, `"secrets"`, `"survey"`, `"bash"`, `"auto"`, `"mine"`}
	for range 400 {
		source := slices.Collect(bytes.Lines([]byte(strings.Join(team(), "\n") + "\n")))
		i, other := random.IntN(len(source)), attributes[random.IntN(len(attributes))]
		name, _, isAttribute := bytes.Cut(source[i], []byte(" = "))
		_, expression, _ := bytes.Cut(other, []byte(" = "))
		switch kind, _, isHeader := bytes.Cut(source[i], []byte(` "`)); {
		case isAttribute && random.IntN(3) > 0:
			source[i] = slices.Concat(name, []byte(" = "), expression)
		case isAttribute:
			source[i] = nil
		case isHeader && random.IntN(2) == 0:
			source[i] = fmt.Appendf(nil, "%s %s {\n", kind, names[random.IntN(len(names))])
		default:
			source = slices.Insert(source, i, other)
		}
		checkStranger(t, in, bytes.Join(source, nil))
	}
}

func TestBlanksAfterAHeredocsMarkersAndOldLineEndsAreRead(t *testing.T) {
	p := world{"user/A.HCL": "section \"s\" {\r  text = <<-EOT \r    Hello.\r  EOT \r}"}.load(t)
	want(t, textOf(t, p.Sections.Get("s").Text, Scope{}), "Hello.\n")
}
