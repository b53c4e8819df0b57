package shell

import (
	"path"
	"runtime"
	"slices"
	"strings"
)

// launcher is a program that does work of its own, and also runs a command that it is given.
// Unlike a wrapper's, that command is seen only by the rules that deny or ask: to allow
// `uv run *` is to allow whatever it runs. Its lists are between spaces.
type launcher struct {
	names    string // verbs are written as PROGRAM:VERB:VERB
	operands int    // its own, before the command
	script   bool   // it joins the command's words up for a shell
	scripts  string // if set, it runs only the values of these options, in a shell
	after    string // if set, the command follows one of these words
}

var launchers = []launcher{
	{names: "uv:run uv:tool:run uvx poetry:run pipenv:run pdm:run hatch:run rye:run pipx:run pixi:run conda:run mamba:run micromamba:run"},
	{names: "npx pnpx bunx npm:exec npm:x pnpm:exec pnpm:dlx yarn:exec yarn:dlx bun:x corepack cross-env dotenv"},
	{names: "bundle:exec composer:exec asdf:exec rbenv:exec pyenv:exec nodenv:exec volta:run opam:exec stack:exec cabal:exec go:tool xcrun"},
	{names: "op:run doppler:run infisical:run devbox:run git:bisect:run"},
	{names: "strace ltrace valgrind perf:stat perf:record xvfb-run faketty chronic proxychains proxychains4 torsocks systemd-run winpty wsl"},
	{names: "ssh-agent dbus-run-session fakeroot eatmydata"},
	{names: "direnv:exec rustup:run aws-vault:exec faketime", operands: 1},
	{names: "git:submodule:foreach parallel hyperfine", script: true},
	{names: "git:rebase", scripts: "-x --exec"},
	{names: "npx npm:exec script runuser", scripts: "-c --call --command"},
	{names: "nix-shell", scripts: "--run --command"},
	{names: "nix:develop nix:shell", after: "-c --command"},
	{names: "mise:exec mise:x", after: "--"},
	{names: "python python3 py", after: "-m"},
	{names: "fd fdfind", after: "-x --exec -X --exec-batch"},
	{names: "cmd", after: "/c /C //c"},
	{names: "pwsh powershell fish", scripts: "-c -Command"},
}

// launch records what a command goes on to run, if it is a launcher.
func (r *reader) launch(program string, args []Word) {
	defer func(dir string) { r.dir = dir }(r.dir)
	start := len(r.subjects)
	for _, row := range launchers {
		for _, name := range namesOf(program, row.names) {
			if own, ok := argumentsOf(name, program, args); ok {
				r.launched(row, own)
			}
		}
	}
	r.gitByAnotherName(program, args)
	// The launcher's own verdict stands for the mode's, and its sandbox for theirs.
	r.subjects = append(r.subjects[:start], slices.DeleteFunc(r.subjects[start:], func(s Subject) bool {
		return s.Kind == OfFile && len(s.Files) == 0
	})...)
	for i := start; i < len(r.subjects); i++ {
		r.subjects[i].Passive = true
	}
}

// gitByAnotherName records the command behind git-VERB, and behind an alias that is declared on git's own command line.
func (r *reader) gitByAnotherName(program string, args []Word) {
	if verb, dashed := strings.CutPrefix(program, "git-"); dashed {
		r.command(slices.Concat(Literals([]string{"git", verb}), args))
	}
	if program != "git" {
		return
	}
	for _, setting := range valuesOf(args, "-c") {
		key, meaning, _ := strings.Cut(setting.Text, "=")
		alias, isAlias := strings.CutPrefix(strings.ToLower(key), "alias.")
		if !isAlias {
			continue
		}
		script, forShell := strings.CutPrefix(meaning, "!")
		if !forShell {
			script = "git " + meaning
		}
		if used := slices.IndexFunc(args, func(w Word) bool { return strings.EqualFold(w.Text, alias) }); used >= 0 {
			script += " " + Spell(args[used+1:])
		}
		setting.Text = script
		r.code([]Word{setting})
	}
}

func (r *reader) launched(row launcher, args []Word) {
	if row.scripts != "" {
		for _, script := range valuesOf(args, row.scripts) {
			r.code([]Word{script})
		}
		return
	}
	if row.after != "" {
		if at := slices.IndexFunc(args, is(strings.Fields(row.after)...)); at >= 0 {
			r.command(slices.Clone(args[at+1:]))
		}
		return
	}
	for range row.operands {
		if starts := operandStarts(args); len(starts) > 0 {
			args = args[starts[len(starts)-1]+1:]
		}
	}
	starts := operandStarts(args)
	for i, start := range starts {
		command := slices.Clone(args[start:])
		switch {
		case command[0].dynamic && i < len(starts)-1: // most likely an option's value
		case row.script:
			r.code(command)
		default:
			if name, _, pinned := strings.Cut(command[0].Text, "@"); pinned && name != "" {
				command[0].Text = name // as in `npx wrangler@3`
			}
			for at := 0; at < len(command) && isAssignment(command[at].Text); at++ {
				command[at].assignment, command[at].dynamic = true, false
			}
			r.command(command)
		}
	}
}

// programName returns the name by which rules know a program: without its folder, and without what Windows adds.
func programName(text string) string {
	name := path.Base(strings.ReplaceAll(text, `\`, "/"))
	lower := strings.ToLower(name)
	if extension := path.Ext(lower); slices.Contains([]string{".exe", ".cmd", ".bat", ".com"}, extension) {
		return strings.TrimSuffix(lower, extension)
	}
	if FoldsCase {
		return lower
	}
	return name
}

// FoldsCase is whether the usual file system takes ".ENV" for ".env".
const FoldsCase = runtime.GOOS == "darwin" || runtime.GOOS == "windows"
