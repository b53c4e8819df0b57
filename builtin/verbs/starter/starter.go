// Package starter is the verb that writes a repository's first configuration.
package starter

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"text/template"

	"indus/dsl"
	"indus/engine/boot"
	"indus/engine/file"
)

//go:embed starter.hcl.tmpl
var starter string

// Verb is `indus init`.
func Verb() boot.Verb {
	return boot.Verb{Name: "init", Usage: "Write a short .indus.hcl for this repository, with its test command", Run: run}
}

func run(_ context.Context, call *boot.Call) error {
	if len(call.Args) > 0 {
		return boot.Usagef("init takes no arguments. For another repository, pass --cwd DIR")
	}
	path := filepath.Join(call.Workspace.Root, ".indus.hcl")
	name := dsl.Printable(file.Relative(path, call.Workspace.Cwd))
	if _, err := os.Lstat(path); err == nil {
		return boot.Usagef("%s is there already, and was left as it is", name)
	}
	source, err := render(os.DirFS(call.Workspace.Root))
	if err != nil {
		return err
	}
	if err := file.Write(path, source, 0o644); err != nil {
		return err
	}
	_, err = fmt.Fprintf(call.Stdout, "Wrote %s. Read it, then run `indus trust` to let it run programs, and `indus test`.\n", name)
	return err
}

// render fills in the template, which looks at the repository for itself.
func render(repository fs.FS) ([]byte, error) {
	exists := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			info, err := fs.Stat(repository, name)
			return err == nil && info.Mode().IsRegular()
		})
	}
	matches := func(name, pattern string) (bool, error) {
		if !exists(name) {
			return false, nil
		}
		content, err := fs.ReadFile(repository, name)
		if err != nil {
			return false, err
		}
		return regexp.Match(pattern, content)
	}
	parsed, err := template.New("").Funcs(template.FuncMap{"exists": exists, "matches": matches}).Parse(starter)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = parsed.Execute(&out, nil)
	return out.Bytes(), err
}
