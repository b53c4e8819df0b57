// Package completion prints shell completions, made from the same verbs and flags as the help.
package completion

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"indus/engine/boot"
)

// Verb is `indus completion`.
func Verb() boot.Verb {
	return boot.Verb{Name: "completion", Args: "bash|zsh|fish", Usage: "Print a shell's completions", Run: run}
}

func run(_ context.Context, call *boot.Call) error {
	var script strings.Builder
	switch strings.Join(call.Args, " ") {
	case "bash":
		bash(&script, call.Kit.Verbs)
	case "zsh":
		script.WriteString("autoload -U +X bashcompinit && bashcompinit\n")
		bash(&script, call.Kit.Verbs)
	case "fish":
		fish(&script, call.Kit.Verbs)
	default:
		return boot.Usagef("name one shell: bash, zsh or fish")
	}
	_, err := io.WriteString(call.Stdout, script.String())
	return err
}

func bash(script io.Writer, verbs []boot.Verb) {
	var names []string
	fmt.Fprint(script, "_indus() {\n  local current=${COMP_WORDS[COMP_CWORD]} words\n  case ${COMP_WORDS[1]} in\n")
	for _, verb := range verbs {
		names = append(names, verb.Name)
		fmt.Fprintf(script, "    %s) words='%s' ;;\n", verb.Name, longNames(boot.FlagsOf(&verb)))
	}
	fmt.Fprintf(script, `    *) words='%s' ;;
  esac
  if [[ $current != -* ]]; then
    [[ $COMP_CWORD -eq 1 ]] || return
    words='%s'
  fi
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _indus indus
`, longNames(boot.FlagsOf(nil)), strings.Join(names, " "))
}

func longNames(flags []cli.Flag) string {
	var names []string
	for _, flag := range flags {
		names = append(names, "--"+flag.Names()[0])
	}
	return strings.Join(names, " ")
}

func fish(script io.Writer, verbs []boot.Verb) {
	quote := strings.NewReplacer(`\`, `\\`, `'`, `\'`, "`", "").Replace
	flags := func(condition string, verb *boot.Verb) {
		for _, flag := range boot.FlagsOf(verb) {
			described := flag.(cli.DocGenerationFlag)
			fmt.Fprintf(script, "complete -c indus -n '%s' -l %s -d '%s'", condition, flag.Names()[0], quote(described.GetUsage()))
			if described.TakesValue() {
				fmt.Fprint(script, " -r")
			}
			fmt.Fprintln(script)
		}
	}
	flags("__fish_use_subcommand", nil)
	for _, verb := range verbs {
		fmt.Fprintf(script, "complete -c indus -n __fish_use_subcommand -f -a %s -d '%s'\n", verb.Name, quote(verb.Usage))
		flags("__fish_seen_subcommand_from "+verb.Name, &verb)
	}
}
