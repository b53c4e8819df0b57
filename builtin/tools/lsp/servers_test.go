package lsp

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"indus/engine/workspace/file"
)

func bundledBlocks(t *testing.T) string {
	source, err := os.ReadFile("../../../profiles/lsp/servers.hcl")
	if err != nil {
		t.Fatal(err)
	}
	return string(source)
}

// openBundled uses the bundled blocks, sandboxes included, with all the time that a loaded machine needs.
func openBundled(t *testing.T, program string, files map[string]string) *bench {
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not on PATH; .ci/servers installs it", program)
	}
	return open(t, strings.ReplaceAll(bundledBlocks(t), "\n}", "\n timeout = \"2m\"\n}"), files)
}

// crowd adds importers that no edit breaks, so that the ones to check must be picked by name.
func (b *bench) crowd(name, text string) {
	for i := range fewImporters {
		b.write(fmt.Sprintf(name, i), text)
	}
}

func TestGopls(t *testing.T) {
	t.Parallel()
	const greet = "package lib\n\n// Greet says hello.\nfunc Greet(%s) {}\n"
	const main = "package main\n\nimport \"example/lib\"\n\nfunc main() { lib.Greet(%s) }\n"
	b := openBundled(t, "gopls", map[string]string{
		"go.mod":        "module example\n\ngo 1.22\n",
		".gitignore":    "generated.go\n",
		"lib/greet.go":  fmt.Sprintf(greet, ""),
		"lib/secret.go": "package lib\n\nfunc hidden() { Greet() }\n",
		"main.go":       fmt.Sprintf(main, ""),
	})
	b.crowd("lib/other%d.go", "package lib\n")
	if got := b.ask(`{"action":"references","symbol":"Greet"}`); !strings.Contains(got, "main.go:5:") || strings.Contains(got, "hidden") {
		t.Errorf("references: %q", got)
	}
	b.expect(`{"action":"definition","path":"main.go","line":5,"symbol":"Greet"}`, "lib/greet.go:4: func Greet() {}")
	b.expect(`{"action":"hover","symbol":"Greet"}`, "Greet says hello.")
	b.expect(`{"action":"symbols","path":"lib/greet.go"}`, "lib/greet.go:4: function Greet")
	b.reply().edit("lib/greet.go", fmt.Sprintf(greet, "n int")).finds("main.go:5:25: error: not enough arguments")

	b.reply().edit("tagged.go", "//go:build rare\n\npackage main\n\nvar _ = missing\n").finds(`tagged.go: diagnostics are unknown: language server "go" leaves it out`)
	b.expect(`{"action":"diagnostics","path":"tagged.go"}`, "leaves it out")
	b.reply().edit("usual.go", "//go:build !rare\n\npackage main\n").finds()

	// What a command has mended is not heard of again.
	b.write("main.go", fmt.Sprintf(main, "1"))
	b.reply().edit("lib/greet.go", fmt.Sprintf(greet, "count int")).finds()

	b.edit("main.go", fmt.Sprintf(main, "missing"), "main.go:5:25: error: undefined: missing")
	b.write("generated.go", "package main\n\nconst missing = 1\n")
	b.expect(`{"action":"diagnostics","path":"main.go"}`, "main.go: clean")
	b.reply().change("lib/greet.go", nil).finds("main.go:5:19: error: undefined: lib.Greet")
}

func TestTypeScript(t *testing.T) {
	t.Parallel()
	const greet = "export function greet(%s) {}\nexport const old: number = ''\n"
	const use = "import { greet } from './lib'\ngreet(%s)\n"
	const remains = "src/lib/greet.ts: earlier errors that remain: 1"
	for _, program := range []string{"typescript-language-server", "tsc"} {
		t.Run(program, func(t *testing.T) {
			b := openBundled(t, program, map[string]string{
				"tsconfig.json":    `{"include": ["src"]}`,
				"a.config.js":      "// in no project\n",
				"src/lib/greet.ts": fmt.Sprintf(greet, ""),
				"src/lib/index.ts": "export * from './greet'\n",
				"src/use.ts":       fmt.Sprintf(use, ""),
				"src/needs.ts":     "export { made } from './made/by/a/command'\nexport { installed } from 'package'\n",
			})
			b.crowd("src/other%d.ts", "import './lib'\n")
			if program == "tsc" {
				b.installTypeScript7()
			}
			b.expect(`{"action":"references","symbol":"greet"}`, "src/use.ts:2: greet()")
			b.reply().edit("src/lib/greet.ts", fmt.Sprintf(greet, "n: number")).finds("src/use.ts:2:1: error: Expected 1 arguments", remains)
			b.write("src/use.ts", fmt.Sprintf(use, "1"))
			b.reply().edit("src/lib/greet.ts", "\n"+fmt.Sprintf(greet, "count: number")).finds(remains)

			// The first edit breaks a file that it cannot be seen to concern, and the second finds that out.
			b.write("src/global.ts", "const everywhere = 1\n")
			b.write("src/script.ts", "everywhere\n")
			b.reply().edit("src/global.ts", "\n").edit("src/script.ts", "\neverywhere\n").finds("src/script.ts:2:1: error: Cannot find name")

			b.expect(`{"action":"diagnostics","path":"src/needs.ts"}`, "src/needs.ts:1:22: error: Cannot find module")
			b.write("src/made/by/a/command.ts", "export const made = 1\n")
			if got := b.ask(`{"action":"diagnostics","path":"src/needs.ts"}`); !strings.HasPrefix(got, "src/needs.ts:2:") {
				t.Errorf("after a command made the module: %q", got)
			}
			b.reply().change("src/lib/greet.ts", nil).finds("src/lib/index.ts:1:15: error: Cannot find module", "src/use.ts:1:10: error: Module")
			if program == "tsc" { // the quicker to restart
				b.write("node_modules/package/index.d.ts", "export declare const installed: 1\n")
				b.expect(`{"action":"diagnostics","path":"src/needs.ts"}`, "src/needs.ts: clean")
			}
		})
	}
}

func TestAServerThatHasLostItsTsserverIsStartedAgain(t *testing.T) {
	t.Parallel()
	b := openBundled(t, "typescript-language-server", map[string]string{"tsconfig.json": "{}", "a.ts": "missing\n"})
	const check = `{"action":"diagnostics","path":"a.ts"}`
	b.expect(check, "Cannot find name")
	c, err := b.service.(*service).all()[0].keeper.Get(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// tsserver does not answer this, so the call returns when it has gone.
	_ = c.conn.Call(t.Context(), "workspace/executeCommand", tsserverParams{tsserverCommand, [2]any{"exit", tsserverFile{}}}, nil)
	b.expect(check, "its tsserver has ended")
	b.expect(check, "Cannot find name")
}

// installTypeScript7 makes the TypeScript on PATH the project's own.
func (b *bench) installTypeScript7() {
	tsc, _ := exec.LookPath("tsc")
	if version, _ := exec.Command(tsc, "--version").Output(); !strings.HasPrefix(string(version), "Version 7") {
		b.t.Skip("the tsc on PATH is not TypeScript 7")
	}
	modules := filepath.Dir(b.write("node_modules/.package-lock.json", "{}"))
	if err := os.Symlink(filepath.Dir(filepath.Dir(file.Real(tsc))), filepath.Join(modules, "typescript")); err != nil {
		b.t.Skip(err)
	}
}

func TestPyright(t *testing.T) {
	t.Parallel()
	const lib = "class Greeter:\n    def greet(self%s):\n        pass\nprint(old)\n"
	const remains = "p/lib.py: earlier errors that remain: 1"
	b := openBundled(t, "pyright-langserver", map[string]string{
		"pyproject.toml": "",
		"p/__init__.py":  "",
		"p/lib.py":       fmt.Sprintf(lib, ""),
		"make.py":        "from p import (\n    lib,\n)\nmade = lib.Greeter()\n",
		"use.py":         "from make import made\nmade.greet()\n",
	})
	b.crowd("other%d.py", "import p.lib\n")
	b.reply().edit("p/lib.py", "\n"+fmt.Sprintf(lib, "")).finds(remains)
	b.reply().edit("p/lib.py", "\n"+fmt.Sprintf(lib, ", name")).finds("use.py:2:1: error: Argument missing", remains)
	b.expect(`{"action":"references","symbol":"greet"}`, "use.py:2: made.greet()")
	b.write("p/lib.py", fmt.Sprintf(lib, ""))
	b.expect(`{"action":"diagnostics"}`, "use.py: clean")
	b.reply().change("p/lib.py", nil).edit("p/lib/__init__.py", fmt.Sprintf(lib, "")).finds("p/lib/__init__.py: earlier errors that remain: 1")
}

func TestPyrightFindsAnEnvironmentThatIsNotActive(t *testing.T) {
	t.Parallel()
	b := openBundled(t, "pyright-langserver", map[string]string{
		"pyproject.toml": "[project]\nname = \"a\"\n",
		".venv/lib/python3.12/site-packages/installed.py": "def f(): ...\n",
		"src/own.py": "",
		"tests/a.py": "",
	})
	b.reply().edit("tests/a.py", "import installed, own\ninstalled.f(1)\n").finds("tests/a.py:2:13: error: Expected 0 positional")
}

func TestClangd(t *testing.T) {
	t.Parallel()
	b := openBundled(t, "clangd", map[string]string{
		"compile_flags.txt": "",
		"lib.h":             "#define SIZE 1\nvoid greet(void);\n",
		"use.c":             "#include \"lib.h\"\nvoid use(void) { greet(); }\n",
		"size.c":            "#include \"lib.h\"\nint size = SIZE;\n",
	})
	b.crowd("other%d.c", "#include \"lib.h\"\n")
	b.expect(`{"action":"references","path":"lib.h","symbol":"greet"}`, "use.c:2:")
	b.reply().edit("lib.h", "#define SIZE 1\nvoid greet(int n);\n").finds("use.c:2:24: error: Too few arguments")
	// The message on use.c cites the header's line, which moves.
	b.reply().edit("lib.h", "void greet(int n);\n").finds("size.c:2:12: error: Use of undeclared identifier")
}

func TestRustAnalyzer(t *testing.T) {
	if exec.Command("rust-analyzer", "--version").Run() != nil {
		t.Skip("rust-analyzer is not installed, though rustup may have put its name on PATH")
	}
	const good = "pub fn greet() -> i32 { 1 }\n"
	b := openBundled(t, "rust-analyzer", map[string]string{
		"Cargo.toml": "[package]\nname = \"a\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
		"src/lib.rs": good,
	})
	b.expect(`{"action":"definition","symbol":"greet"}`, "src/lib.rs:1: ")
	if got := b.reply().edit("src/lib.rs", good+"pub const N: i32 = missing;\n").findings(); !strings.Contains(got, "error: ") {
		t.Errorf("a bad edit: %q", got)
	}
	b.edit("src/lib.rs", good, "")
	b.edit("src/lib.rs", good+"\n", "")
}
