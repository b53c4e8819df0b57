package boot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"indus/dsl"
)

const (
	helpFlag       = "--help"
	completionFlag = "--generate-bash-completion" // urfave/cli then lists what may be typed next, and runs nothing
)

// commandLine is the arguments sorted by kind. urfave/cli reads no flag after the first word, and takes
// a command's name as that command even after "--". So it is given the verb and the flags, and never the words.
type commandLine struct {
	verb                 *Verb    // nil for a session
	appFlags             []string // each as --name or --name=value
	verbFlags            []string // likewise, for those that the verb's command lists
	words                []string // the prompt, or the verb's arguments
	firstWordCouldBeVerb bool     // the first word stands where a verb would be taken as one
	bare                 bool     // the verb is Bare and came first, so no flag was read
}

// lists reports whether the line asks for help or completions.
func (line commandLine) lists() bool {
	return slices.ContainsFunc(line.cliArgs(), func(arg string) bool { return strings.HasPrefix(arg, helpFlag) || arg == completionFlag })
}

// gives reports whether a flag is among the line's appFlags.
func (line commandLine) gives(flag cli.Flag) bool {
	spelled := "--" + flag.Names()[0]
	return slices.ContainsFunc(line.appFlags, func(arg string) bool { return arg == spelled || strings.HasPrefix(arg, spelled+"=") })
}

// cliArgs returns what urfave/cli is to run.
func (line commandLine) cliArgs() []string {
	args := append([]string{"indus"}, line.appFlags...)
	if line.verb != nil {
		args = append(args, line.verb.Name)
	}
	return append(args, line.verbFlags...)
}

// only returns a line with the same verb, and this one flag.
func (line commandLine) only(flag string) commandLine {
	if line.verb == nil {
		return commandLine{appFlags: []string{flag}}
	}
	return commandLine{verb: line.verb, verbFlags: []string{flag}}
}

// readCommandLine sorts the arguments. Even with an error, the line has its verb.
func (k Kit) readCommandLine(args []string) (commandLine, error) {
	// "help" and "version" are a prompt's first word, except in these forms.
	switch {
	case slices.Equal(args, []string{"help"}), slices.Equal(args, []string{"version"}):
		return commandLine{}.only("--" + args[0]), nil
	case len(args) == 2 && args[0] == "help" && k.verbNamed(args[1]) != nil:
		return commandLine{verb: k.verbNamed(args[1])}.only(helpFlag), nil
	}

	verb, rest := k.cutVerb(args)
	line := commandLine{verb: verb, firstWordCouldBeVerb: verbPosition(args) >= 0}
	if slices.Contains(rest, completionFlag) && !slices.Contains(rest, "--") {
		return line.only(completionFlag), nil
	}
	if verb != nil && verb.OnlyIfFits && !line.fits(rest) {
		verb, line.verb, rest = nil, nil, args
	}
	if verb != nil && verb.Bare && args[0] == verb.Name {
		return commandLine{verb: verb, words: rest, bare: true}, nil
	}
	if err := line.sort(rest); err != nil {
		return line, err
	}
	if slices.Contains(line.appFlags, helpFlag) || slices.Contains(line.verbFlags, helpFlag) {
		return line.only(helpFlag), nil // so that another flag's bad value does not keep the help from showing
	}
	return line, nil
}

// fits reports whether the arguments are all flags that the help of the line's verb shows.
func (line commandLine) fits(args []string) bool {
	return line.sort(args) == nil && len(line.words)+len(line.appFlags) == 0
}

func (k Kit) verbNamed(name string) *Verb {
	i := slices.IndexFunc(k.Verbs, func(verb Verb) bool { return verb.Name == name })
	if i < 0 {
		return nil
	}
	return &k.Verbs[i]
}

// cutVerb returns the verb, if there is one, and the arguments without it.
func (k Kit) cutVerb(args []string) (*Verb, []string) {
	i := verbPosition(args)
	if i < 0 || k.verbNamed(args[i]) == nil {
		return nil, args
	}
	return k.verbNamed(args[i]), slices.Concat(args[:i], args[i+1:])
}

// verbPosition returns the index of the one argument that could be a verb, or -1. That is
// the first word, if only flags that every verb takes come before it, and there is no -p anywhere.
func verbPosition(args []string) int {
	if slices.Contains(args, "-p") || slices.Contains(args, "--print") {
		return -1
	}
	common := commonFlags()
	for i := 0; i < len(args); i++ {
		name, isFlag := flagName(args[i])
		if !isFlag {
			return i
		}
		flag := flagNamed(common, name)
		if flag == nil {
			return -1
		}
		if flag.TakesValue() && !strings.Contains(args[i], "=") {
			i++
		}
	}
	return -1
}

// sort adds each argument to the line's flags or to its words.
func (line *commandLine) sort(args []string) error {
	known := appFlags()
	var listed []cli.Flag
	if line.verb != nil {
		known = withCommonFlags(line.verb.Flags, commonFlags())
		listed = line.verb.listedFlags()
	}
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			line.words = append(line.words, args[i+1:]...)
			break
		}
		name, isFlag := flagName(args[i])
		if !isFlag {
			line.words = append(line.words, args[i])
			continue
		}
		flag := flagNamed(known, name)
		if flag == nil {
			return unknownFlag(args[i], name, known)
		}

		// Always by its long name, since urfave/cli refuses a line that has two names of one flag.
		spelled := "--" + flag.Names()[0]
		if _, value, hasValue := strings.Cut(args[i], "="); hasValue {
			spelled += "=" + value
		} else if flag.TakesValue() {
			if i+1 == len(args) {
				return fmt.Errorf("%s needs a value", args[i])
			}
			i++
			spelled += "=" + args[i]
		}
		if flagNamed(listed, name) != nil {
			line.verbFlags = append(line.verbFlags, spelled)
		} else {
			line.appFlags = append(line.appFlags, spelled)
		}
	}
	return nil
}

// flagName returns the name in -name, --name or --name=value. An argument with a space
// before any "=" is no flag, so that a prompt may start with a bullet.
func flagName(arg string) (name string, isFlag bool) {
	name, _, _ = strings.Cut(arg, "=")
	if len(name) < 2 || name[0] != '-' || strings.ContainsAny(name, " \t\n") {
		return "", false
	}
	return strings.TrimPrefix(name[1:], "-"), true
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
