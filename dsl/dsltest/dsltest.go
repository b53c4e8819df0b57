// Package dsltest compiles configuration for the tests of other packages.
package dsltest

import (
	"os"
	"path/filepath"
	"testing"

	"indus/dsl"
)

// Load compiles source as a user layer with no bundled layer, accepting any
// primitive's name. env() reads the test's environment. An error fails the test.
func Load(t testing.TB, source string) *dsl.Program {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "test.hcl"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	program, diags := dsl.Load(dsl.Input{UserDir: dir, Primitives: dsl.Primitives{Any: true}, Getenv: os.LookupEnv})
	if diags.HasErrors() {
		t.Fatalf("the configuration does not compile:\n%s", dsl.Render(diags))
	}
	return program
}
