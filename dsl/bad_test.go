package dsl

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
)

// Each file in testdata/bad is a user's layer. A comment "# want: TEXT" says that
// there must be an error with TEXT on its line, and no other line may have one.
func TestBadConfigurationsSayWhatIsWrongAndWhere(t *testing.T) {
	for name, source := range fixtures(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in := world{"bundled/a.hcl": base + lines(`pipeline "boot" { final = true; stages = ["locate"] }`), "user/" + name: source}.input(t)
			in.Primitives = Primitives{
				APIs: []string{"openai", "bridge:claude"}, Tools: []string{"read", "edit", "bash"},
				Runners: []string{"oneshot"}, Actions: []string{"undo"}, Keys: []string{"quit"},
				Stages: []Stage{
					{Name: "locate", Boot: true}, {Name: "briefing"}, {Name: "tools", After: []string{"briefing"}},
					{Name: "model", Required: true, Last: true},
				},
			}
			program, diags := Load(in)
			if program != nil {
				t.Fatal("it compiled")
			}

			said := map[int]string{}
			for _, diag := range diags {
				if diag.Severity != hcl.DiagError || filepath.Base(diag.Subject.Filename) != name {
					t.Errorf("unexpected: %v", diag)
				}
				said[diag.Subject.Start.Line] += diag.Detail + "\n"
			}
			for i, line := range strings.Split(source, "\n") {
				_, wanted, isBad := strings.Cut(line, "# want: ")
				if got := said[i+1]; isBad != (got != "") || !strings.Contains(got, wanted) {
					t.Errorf("line %d: got %q, want %q", i+1, got, wanted)
				}
			}
		})
	}
}

func fixtures(t testing.TB) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("testdata/bad/*.hcl")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	sources := map[string]string{}
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		sources[filepath.Base(path)] = string(source)
	}
	return sources
}

func TestWhatWouldStallOrOverflowIsRefused(t *testing.T) {
	local := func(expression string) string { return "locals {\n a = " + expression + "\n}" }
	nest := func(open, inner, end string, depth int) string {
		return strings.Repeat(open, depth) + inner + strings.Repeat(end, depth)
	}
	for name, c := range map[string]struct{ source, want string }{
		"large file":      {strings.Repeat("# a comment\n", 100_000), "limit of 1 MiB"},
		"brackets":        {local(nest("[", "1", "]", 20_000)), "nest 64 deep"},
		"blocks":          {nest("a {\n", "", "}\n", 100), "nest 64 deep"},
		"templates":       {local(nest(`"${`, "1", `}"`, 100)), "nest 64 deep"},
		"directives":      {local(`"` + nest("%{if true}", "", "%{endif}", 100) + `"`), "nest 64 deep"},
		"negations":       {local(nest("!", "true", "", 20_000)), "1000 operators"},
		"sums":            {local(nest("1 + ", "1", "", 5000)), "1000 operators"},
		"conditionals":    {local(nest("true ? 1 : ", "1", "", 5000)), "1000 operators"},
		"heredoc":         {local("<<E\n" + strings.Repeat("x\n", 6000) + "E"), "use file()"},
		"try":             {local(nest("try(", "1", ")", 40)), "try is nested too deeply"},
		"loop in try":     {local(`try([for a in range(1000) : [for b in range(1000) : [for c in range(9) : 0]]], 0)`), "a million times"},
		"template loop":   {local(`"%{for a in range(1000)}${format("%9999s", "")}%{endfor}"`), "limit of 4 MiB"},
		"indent":          {local(`indent(999999999, "a\nb")`), "limit of 4 MiB"},
		"join":            {local(`join(format("%99999s", ""), range(1000))`), "limit of 4 MiB"},
		"UTF-16, no mark": {"a\x00=\x001\x00", "Save it as UTF-8"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantError(t, world{"user/a.hcl": c.source}.input(t), c.want)
		})
	}
}

func TestRenderShowsThePlaceTheLineAndNoControlCodes(t *testing.T) {
	_, diags := Load(world{"repo/.indus.hcl": "agent \"a\" {\n\trole = \"bth\" # \x1b[2J\n}"}.input(t))
	want(t, Render(diags), `.indus.hcl:2: error: Invalid value
  2 |  role = "bth" # �[2J
    |         ^^^^^
  The value of role cannot be "bth". Did you mean "both"?
`)
}

func TestAFileThatCannotBeReadStopsTheStart(t *testing.T) {
	in := world{"repo/.indus.hcl/oops": ""}.input(t)
	wantError(t, in, ".indus.hcl: error", "not a regular file")

	in = world{}.input(t)
	in.Configs = []string{"missing.hcl"}
	wantError(t, in, "missing.hcl: error")

	in = world{"repo/x": ""}.input(t)
	link(t, "nowhere", filepath.Join(in.Root, ".indus.hcl"))
	wantError(t, in, ".indus.hcl: error")
}

func TestAMistakeIsReportedThoughALaterLayerOverridesIt(t *testing.T) {
	wantError(t, world{
		"bundled/a.hcl":   base,
		"user/a.hcl":      `settings { agent = "bulid" }`,
		"repo/.indus.hcl": `settings { agent = "plan" }`,
	}.input(t), `Did you mean "build"?`)
}
