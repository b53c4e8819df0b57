// Package spritetest compiles the bundled art, themes and sources for tests.
package spritetest

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"indus/dsl"
	"indus/profiles"
	"indus/sprites"
)

// Compile lays source over the bundled layers, as the user's. Their home is an empty folder, which it returns too.
func Compile(t testing.TB, source string) (program *dsl.Program, home, problems string) {
	t.Helper()
	home = t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "test.hcl"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	program, diags := dsl.Load(dsl.Input{
		Bundled: []fs.FS{profiles.Files, sprites.Files}, UserDir: home, Home: home,
		Primitives: dsl.Primitives{Any: true}, Getenv: func(string) (string, bool) { return "", false },
	})
	return program, home, dsl.Render(diags)
}

// Load is Compile for source that must compile.
func Load(t testing.TB, source string) (program *dsl.Program, home string) {
	t.Helper()
	program, home, problems := Compile(t, source)
	if program == nil {
		t.Fatalf("the configuration does not compile:\n%s", problems)
	}
	return program, home
}
