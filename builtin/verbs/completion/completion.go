// Package completion prints shell completions, which urfave/cli makes from the same verbs and flags as the help.
package completion

import (
	"context"
	_ "embed"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"indus/engine/boot"
)

//go:embed indus.bash
var bashScript string

// Verb is `indus completion`.
func Verb() boot.Verb {
	return boot.Verb{Name: "completion", Args: "bash|zsh|fish", Usage: "Print a shell's completions", Run: run}
}

func run(_ context.Context, call *boot.Call) error {
	script, err := scriptFor(strings.Join(call.Args, " "), call.App())
	if err != nil {
		return err
	}
	_, err = io.WriteString(call.Stdout, script)
	return err
}

func scriptFor(shell string, app *cli.App) (string, error) {
	switch shell {
	case "bash":
		return bashScript, nil
	case "zsh":
		return "autoload -U +X bashcompinit && bashcompinit\n" + bashScript, nil
	case "fish":
		script, err := app.ToFishCompletion()
		return strings.ReplaceAll(script, "`", ""), err // in a flag's usage, backticks mark the name of its value
	}
	return "", boot.Usagef("name one shell: bash, zsh or fish")
}
