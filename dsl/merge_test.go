package dsl

import (
	"path/filepath"
	"testing"
	"time"
)

func over(t *testing.T, user string) *Program {
	t.Helper()
	return world{"bundled/a.hcl": base, "user/a.hcl": lines(user)}.load(t)
}

func TestExtendsStartsFromTheBlockAsAllLayersLeaveIt(t *testing.T) {
	p := world{
		"bundled/a.hcl":   base,
		"user/a.hcl":      lines(`agent "mine" { extends = agent.plan; tools = concat(super.tools, [tool.bash]) }`),
		"repo/.indus.hcl": lines(`agent "plan" { max_steps = 3; enabled = false }`),
	}.load(t)
	mine := p.Agents.Get("mine")
	wantList(t, mine.Tools, "bash", "read")
	want(t, mine.MaxSteps, 3)
	want(t, mine.Layer, User)
	wantList(t, p.Agents.Names(), "build", "mine")
}

func TestADisabledBlockDropsOutOfLists(t *testing.T) {
	p := over(t, `tool "bash" { enabled = false }; deck "survey" { enabled = false }
		section "a" { text = "a" }; section "b" { text = "b"; enabled = false }
		agent "x" { tools = [tool.bash, tool.edit]; briefing = ["b", "a"] }; agent "y" { briefing = [section.b] }`)
	wantList(t, p.Agents.Get("build").Tools, "edit", "read")
	wantList(t, p.Agents.Get("plan").Tools)
	wantList(t, p.Agents.Get("x").Tools, "edit")
	wantList(t, p.Agents.Get("x").Briefing, "a")
	want(t, p.Agents.Get("y").Briefing != nil, true) // nil would mean every section
	want(t, p.Agents.Get("y").AllTools, true)
}

func TestARuleWithAnEmptyMatcherMatchesNothing(t *testing.T) {
	p := over(t, `deck "none" { tools = [] }
		rule "a" { decision = "allow"; tools = [deck.none] }; rule "b" { decision = "allow"; commands = [] }
		rule "c" { decision = "deny"; tools = [deck.all] }; rule "d" { decision = "deny"; tools = null; hosts = null }`)
	want(t, len(p.Rules), 3)
	want(t, p.Rules[1].Name, "c")
	want(t, p.Rules[1].Tools == nil, true)
}

func TestNestedBlocksMergeByLabelOrAreReplacedTogether(t *testing.T) {
	p := world{
		"system/a.hcl": lines(`
			agent "a" { budget { usd = 1; time = "1m" }; verify "x" { run = ["x"]; attempts = 5 }; verify "y" { run = ["y"] } }
			provider "p" { api = "script"; reply { text = "1" }; reply { text = "2" } }
			tool "t" { run = ["t"] }`),
		"user/a.hcl": lines(`
			agent "a" { budget { usd = 2 }; verify "x" { shell = "x" }; verify "y" { enabled = false }; verify "b" { run = ["b"] } }
			provider "p" { reply { text = "3" } }
			tool "t" { http { url = "http://127.0.0.1" } }`),
	}.load(t)
	a := p.Agents.Get("a")
	want(t, a.Budget, Budget{USD: 2, Time: time.Minute})
	wantList(t, []string{a.Verify[0].Name, a.Verify[len(a.Verify)-1].Name}, "x", "b")
	want(t, len(a.Verify), 2)
	want(t, a.Verify[0].Attempts, 5)
	want(t, a.Verify[0].Exec.Run.Set(), false)
	want(t, len(p.Providers.Get("p").Replies), 1)
	want(t, p.Tools.Get("t").Exec.Set(), false)
}

func TestNullRestoresTheDefault(t *testing.T) {
	p := over(t, `agent "plan" { mode = null; tools = null }; agent "build" { prompt = null }`)
	want(t, p.Agents.Get("plan").Mode, "")
	wantList(t, p.Agents.Get("plan").Tools, "bash", "edit", "read")
	want(t, p.Agents.Get("build").Prompt.Set(), false)
}

func TestFinalSettingsFixOnlyWhatTheySet(t *testing.T) {
	in := world{
		"bundled/a.hcl": base,
		"system/a.hcl":  lines(`settings { final = true; mode = mode.plan; budget { usd = 5 } }`),
		"user/a.hcl":    lines(`settings { mode = "plan"; agent = "plan"; budget { tokens = 9 } }`),
	}.input(t)
	p := mustLoad(t, in)
	wantList(t, []bool{p.Fixed("mode"), p.Fixed("budget.usd"), p.Fixed("agent")}, true, true, false)

	in.Flags = []Flag{{"--yolo", "mode", "yolo"}, {"--budget", "budget.usd", "50"}}
	wantError(t, in, "--yolo: error", "settings.mode was made final", "--budget: error")
}

func TestAFinalBlockIsNotChangedThroughItsBase(t *testing.T) {
	p := world{
		"bundled/a.hcl": base,
		"system/a.hcl":  lines(`agent "locked" { extends = agent.plan; final = true }`),
		"user/a.hcl":    lines(`agent "plan" { mode = mode.yolo }; agent "copy" { extends = agent.locked }`),
	}.load(t)
	want(t, p.Agents.Get("locked").Mode, "plan")
	want(t, p.Agents.Get("locked").Final, true)
	want(t, p.Agents.Get("copy").Final, false)
}

func TestLocalsBelongToTheirLayer(t *testing.T) {
	w := world{
		"user/a.hcl":      `locals { who = "user" }`,
		"user/b.hcl":      `section "s" { text = local.who }`,
		"repo/.indus.hcl": lines(`locals { who = "repo" }; section "s" { text = "${super.text} ${local.who}" }`),
	}
	want(t, textOf(t, w.load(t).Sections.Get("s").Text, Scope{}), "user repo")
	w["repo/.indus.hcl"] = `section "s" { text = local.who }`
	wantError(t, w.input(t), `This layer has no local "who"`)
}

func TestPathsStartFromTheFolderOfTheirLayer(t *testing.T) {
	in := world{
		"repo/.indus.hcl":       `tool "root" { run = ["x"] }`,
		"repo/sub/.indus/a.hcl": lines(`tool "sub" { run = ["x"] }; tool "deep" { run = ["x"]; dir = "deep" }; rule "r" { decision = "deny"; paths = ["/gen"] }`),
	}.input(t)
	in.Cwd = filepath.Join(in.Root, "sub")
	p := mustLoad(t, in)
	want(t, p.Rules[0].Base, in.Cwd)

	worktree := t.TempDir()
	for tool, dir := range map[string]string{"root": "", "sub": "sub", "deep": "sub/deep"} {
		line, err := p.Tools.Get(tool).Exec.Line(Scope{Workspace: WorkspaceFacts{Root: worktree}})
		want(t, err, nil)
		want(t, line.Dir, filepath.Join(worktree, dir))
	}
}

func TestRequires(t *testing.T) {
	for constraint, met := range map[string]bool{
		"1": true, ">= 1.2, < 2": true, "> 1.2.3": false, "= 1.2.3": true, "!= v1.2.3": false, "~> 1.1": true, "~> 1.1.0": false, "1.10": false,
	} {
		if got, err := satisfies("v1.2.3-rc1", constraint); got != met || err != nil {
			t.Errorf("%s: got %v, %v", constraint, got, err)
		}
	}
}

func TestExplainGivesEachValueWithItsHistoryAndNoSecret(t *testing.T) {
	in := untrusted(t, world{
		"user/a.hcl": lines(`settings { mode = "plan" }
			provider "local" { api_key = "hunter2"; headers = { a = "hunter2", b = env("SET") }; default_model = env("SET") }`),
		"repo/.indus.hcl": `settings { mode = "yolo" }`,
		"repo/.mcp.json":  `{"mcpServers": {"m": {"command": "x", "args": ["${SET}"]}}}`,
	})
	p := mustLoad(t, in)
	found, err := p.Explain("settings.mode")
	want(t, err, nil)
	mode := found[0].Values[0]
	wantList(t, []string{mode.Value, mode.Place, mode.Overrode[0].Value, mode.Overrode[1].Value}, `"yolo"`, ".indus.hcl:1", `"plan"`, `"auto"`)
	wantList(t, []bool{mode.Held, mode.Overrode[0].Held}, true, false)

	providers, _ := p.Explain("provider")
	servers, _ := p.Explain("mcp.m")
	shown := string(marshal(append(providers, servers...)))
	wantText(t, shown, `env(\"SET\")`, `"note":"held"`)
	wantNoText(t, shown, "hunter2", "from-env")

	_, err = p.Explain("agent.biuld")
	wantText(t, err.Error(), `Did you mean "build"?`)
}

func TestAToolCanBeTakenOutOfAnInheritedDeck(t *testing.T) {
	p := over(t, `agent "a" { extends = agent.build; tools = setsubtract(super.tools, [tool.bash]) }
agent "b" { extends = agent.a; tools = [for t in super.tools : t if t != tool.edit] }
agent "c" { extends = agent.build; tools = concat(super.tools, [tool.bash]) }`)
	wantList(t, p.Agents.Get("a").Tools, "edit", "read")
	wantList(t, p.Agents.Get("b").Tools, "read")
	want(t, p.Agents.Get("c").AllTools, true)
}

func TestAFileThatIsAskedAboutMayBeAbsent(t *testing.T) {
	holds, err := over(t, `section "s" { when = fileexists("x.md"); text = file("x.md") }`).Sections.Get("s").When.Holds(Scope{})
	want(t, holds || err != nil, false)
}

func TestDeckStandsForItsToolsOnEitherSideOfASubtraction(t *testing.T) {
	p := over(t, `agent "a" { tools = setsubtract(deck.all, [tool.bash]) }
agent "b" { tools = setsubtract([deck.survey, tool.bash], tool.read) }
agent "c" { extends = agent.build; tools = setsubtract(super.tools, [deck.survey]) }
agent "d" { tools = concat(deck.survey, [tool.bash]) }`)
	wantList(t, p.Agents.Get("a").Tools, "edit", "read")
	wantList(t, p.Agents.Get("b").Tools, "bash")
	wantList(t, p.Agents.Get("c").Tools, "bash", "edit")
	wantList(t, p.Agents.Get("d").Tools, "bash", "read")
}

func TestRuleSubtractsFromADeckAsItsOwnLayerHasIt(t *testing.T) {
	in := world{
		"bundled/a.hcl":   base,
		"user/a.hcl":      lines(`rule "r" { decision = "deny"; tools = setsubtract([deck.survey, tool.edit], [tool.edit]) }`),
		"repo/.indus.hcl": `deck "survey" { tools = [tool.bash] }`,
	}.input(t)
	in.Trusted = func(string) bool { return true }
	p, diags := Load(in)
	if diags.HasErrors() {
		t.Fatal(Render(diags))
	}
	wantList(t, p.Rules[len(p.Rules)-1].Tools, "read")
}
