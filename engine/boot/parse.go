package boot

import (
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"indus/dsl"
)

// spelledAsFlags reads "help", "help VERB" and "version", with no other word, as their flags and not as a prompt.
func (k Kit) spelledAsFlags(args []string) []string {
	switch {
	case len(args) == 1 && (args[0] == "help" || args[0] == "version"):
		return []string{"--" + args[0]}
	case len(args) == 2 && args[0] == "help" && slices.ContainsFunc(k.Verbs, func(verb Verb) bool { return verb.Name == args[1] }):
		return []string{args[1], "--help"}
	}
	return args
}

// findVerb returns the verb that is the first word after any flags, and the arguments
// without it. With a flag that only a runner takes, such as -p, every word is prompt.
func (k Kit) findVerb(args []string) (*Verb, []string) {
	common := accepted(&Verb{})
	for i := 0; i < len(args); i++ {
		if name, inline, isFlag := flagName(args[i]); isFlag {
			flag := flagNamed(common, name)
			if flag == nil {
				break
			}
			if flag.TakesValue() && !inline {
				i++
			}
			continue
		}
		at := slices.IndexFunc(k.Verbs, func(verb Verb) bool { return verb.Name == args[i] })
		if at < 0 || slices.Contains(args, "-p") || slices.Contains(args, "--print") {
			break
		}
		return &k.Verbs[at], slices.Delete(slices.Clone(args), i, i+1)
	}
	return nil, args
}

// flagName reads an argument as a flag. A word with a space before any "=" is
// prose, such as a prompt that starts with a bullet.
func flagName(arg string) (name string, inline, isFlag bool) {
	name, _, inline = strings.Cut(arg, "=")
	if len(name) < 2 || name[0] != '-' || strings.ContainsAny(name, " \t\n") {
		return "", false, false
	}
	return strings.TrimPrefix(name[1:], "-"), inline, true
}

// flagsFirst moves the flags before the other words, where the parser looks for them.
func flagsFirst(args []string, known []cli.Flag) ([]string, error) {
	var flags, words []string
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			words = append(words, args[i+1:]...)
			break
		}
		name, inline, isFlag := flagName(args[i])
		if !isFlag {
			words = append(words, args[i])
			continue
		}
		flag := flagNamed(known, name)
		if flag == nil {
			return nil, unknownFlag(args[i], name, known)
		}
		// By its first name, which is the one that it is looked up by.
		spelled := "--" + flag.Names()[0]
		switch {
		case inline:
			flags = append(flags, spelled+args[i][strings.Index(args[i], "="):])
		case !flag.TakesValue():
			flags = append(flags, spelled)
		case i+1 == len(args):
			return nil, fmt.Errorf("%s needs a value", args[i])
		default:
			i++
			flags = append(flags, spelled+"="+args[i])
		}
	}
	return slices.Concat(flags, []string{"--"}, words), nil
}

func unknownFlag(arg, name string, known []cli.Flag) error {
	var names []string
	for _, flag := range known {
		names = append(names, flag.Names()[0])
	}
	if near := dsl.Nearest(name, names); near != "" && len(name) > 1 {
		return fmt.Errorf("unknown flag %s; did you mean --%s?", arg, near)
	}
	return fmt.Errorf("unknown flag %s; `indus --help` lists them, and -- ends them", arg)
}

// parse reads the flags. It returns none when it has dealt with the run itself.
func parse(kit Kit, verb *Verb, args []string, stdio Stdio) (*cli.Context, error) {
	known := accepted(verb)
	args, err := flagsFirst(args, known)
	if err != nil {
		return nil, Usage(err)
	}
	if slices.Contains(args[:slices.Index(args, "--")], "--help") {
		return nil, help(stdio.Stdout, kit, verb)
	}

	// The flags are applied without App.Run, whose help uses text/template. That calls
	// methods by name, which stops the linker from dropping any unused method of any package.
	set := flag.NewFlagSet("indus", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	for _, declared := range known {
		if err := declared.Apply(set); err != nil {
			return nil, err
		}
	}
	if err := set.Parse(args); err != nil {
		return nil, Usage(err)
	}
	flags := cli.NewContext(nil, set, nil)
	if verb == nil && flags.Bool("version") {
		_, err := fmt.Fprintln(stdio.Stdout, "indus", Version())
		return nil, err
	}
	return flags, nil
}

func help(stdout io.Writer, kit Kit, verb *Verb) error {
	table := tabwriter.NewWriter(stdout, 0, 0, 2, ' ', 0)
	if verb != nil {
		fmt.Fprintf(table, "Usage: %s\n\n%s\n", strings.TrimSpace("indus "+verb.Name+" [flags] "+verb.Args), verb.Usage)
	} else {
		fmt.Fprint(table, "indus is a terminal coding agent.\n\n"+
			"Usage: indus [flags] [prompt...]\n       indus VERB [flags] [arguments]\n\n"+
			"In a prompt, @path attaches a file, a leading /NAME runs a command, and - waits for stdin.\n\nVerbs:\n")
		for _, verb := range kit.Verbs {
			fmt.Fprintf(table, "  %s %s\t%s\n", verb.Name, verb.Args, verb.Usage)
		}
	}
	fmt.Fprint(table, "\nFlags:\n")
	for _, flag := range FlagsOf(verb) {
		fmt.Fprintf(table, "  %s\n", helpLine(flag.(cli.DocGenerationFlag)))
	}
	return table.Flush()
}

// helpLine describes a flag. The word between backticks in its usage names its value.
func helpLine(flag cli.DocGenerationFlag) string {
	names := "    --" + flag.Names()[0]
	if len(flag.Names()) > 1 {
		names = "-" + flag.Names()[1] + ", --" + flag.Names()[0]
	}
	if words := strings.Split(flag.GetUsage(), "`"); flag.TakesValue() && len(words) > 2 {
		names += " " + words[1]
	}
	return names + "\t" + strings.ReplaceAll(flag.GetUsage(), "`", "")
}
