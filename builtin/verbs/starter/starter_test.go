package starter

import (
	"strings"
	"testing"
	"testing/fstest"

	"indus/dsl"
	"indus/dsl/dsltest"
)

func TestTheStarterCompilesWithTheRepositorysTestCommand(t *testing.T) {
	const tested = `{"scripts": {"test": "vitest"}}`
	for _, c := range []struct {
		files map[string]string
		want  string
	}{
		{map[string]string{"go.mod": "", "package.json": tested}, "go test ./..."},
		{map[string]string{"Cargo.toml": ""}, "cargo test"},
		{map[string]string{"package.json": tested}, "npm test"},
		{map[string]string{"package.json": tested, "pnpm-lock.yaml": ""}, "pnpm test"},
		{map[string]string{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\""}}`}, ""},
		{map[string]string{"package.json": "{}", "Makefile": "all:\r\ntest: all\r\n"}, "make test"},
		{map[string]string{"pyproject.toml": "", "uv.lock": ""}, "uv run pytest"},
		{nil, ""},
	} {
		repository := fstest.MapFS{}
		for name, content := range c.files {
			repository[name] = &fstest.MapFile{Data: []byte(content)}
		}
		source, err := render(repository)
		if err != nil {
			t.Fatal(err)
		}
		var line dsl.Line
		if build := dsltest.Load(t, string(source)).Agents.Get("build"); build != nil {
			line, _ = build.Verify[0].Exec.Line(dsl.Scope{})
		}
		if got := strings.Join(line.Argv, " "); got != c.want {
			t.Errorf("with %v the tests are run by %q, want %q", c.files, got, c.want)
		}
	}
}
