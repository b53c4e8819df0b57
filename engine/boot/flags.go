package boot

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

func toggle(name, usage string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Name: name, Aliases: aliases, Usage: usage, DisableDefaultText: true}
}

func value(name, usage string, aliases ...string) cli.Flag {
	return &cli.StringFlag{Name: name, Aliases: aliases, Usage: usage}
}

// pathValue is a flag whose value a shell completes as a path.
func pathValue(name, usage string) cli.Flag {
	return &cli.StringFlag{Name: name, Usage: usage, TakesFile: true}
}

// pathValues is a pathValue that may be given many times.
func pathValues(name, usage string) cli.Flag {
	return &cli.GenericFlag{Name: name, Usage: usage, Value: new(repeated), TakesFile: true}
}

// repeated is the value of a flag that may be given many times. Unlike cli.StringSlice, it does not split a value at commas.
type repeated []string

func (r *repeated) String() string { return strings.Join(*r, " ") }

func (r *repeated) Set(value string) error {
	*r = append(*r, value)
	return nil
}

func valuesOf(flags *cli.Context, name string) []string {
	if values, ok := flags.Generic(name).(*repeated); ok {
		return *values
	}
	return nil
}

// appFlags are those of a line with no verb. None has a default, since the application gets only those that are given.
func appFlags() []cli.Flag { return slices.Concat(runnerFlags(), commonFlags()) }

// runnerFlags choose how a session is driven. No verb takes them.
func runnerFlags() []cli.Flag {
	return []cli.Flag{
		toggle("print", "run once and print the answer", "p"),
		toggle("rpc", "speak JSON-RPC on stdin and stdout"),
		value("runner", "use the runner block `NAME`"),
		pathValue("output-schema", "run once, and print an answer that fits the JSON Schema in `FILE`"),
		toggle("detach", "start a session with no terminal, print its id, and return"),
		toggle("attach", "open the console on a live session: the id, or the URL of a server, given"),
		toggle("resume", "pick a session to resume", "r"),
		toggle("list-models", "list the models, or those that match the words given"),
		toggle("refresh", "with --list-models, first fetch the current tables of models"),
		toggle("version", "print the version", "v"),
	}
}

// sessionFlags say what a session runs with.
func sessionFlags() []cli.Flag {
	return []cli.Flag{
		toggle("json", "print JSON: for a run, its events, one a line"),
		toggle("plain", "use a line-by-line console"),
		value("model", "use `PROVIDER/MODEL`, or any unique part of that", "m"),
		value("agent", "run the agent `NAME`", "a"),
		value("thinking", "think at `LEVEL`: off, minimal, low, medium, high, xhigh or max"),
		value("account", "use the keys signed in as `NAME`"),
		value("mode", "use the permission mode `NAME`"),
		toggle("yolo", "the same as --mode yolo: no questions and no sandbox"),
		value("tools", "offer only the tools in `LIST`, parted by commas"),
		toggle("no-tools", "offer no tools"),
		pathValues("mcp", "add an MCP server, by `COMMAND-OR-URL`"),
		pathValue("system", "replace the briefing with `TEXT-OR-FILE`"),
		pathValue("append-system", "follow the briefing with `TEXT-OR-FILE`"),
		toggle("continue", "resume the newest session in this folder", "c"),
		value("session", "resume the session `ID`"),
		toggle("worktree", "work on a branch of its own, leaving your checkout alone"),
		toggle("yes", "approve the steps of a workflow that ask for it"),
		toggle("no-session", "save nothing"),
		&cli.IntFlag{Name: "max-steps", Usage: "stop a turn after `N` requests", DefaultText: "as configured"},
		&cli.Float64Flag{Name: "budget", Usage: "stop after spending `USD`", DefaultText: "as configured"},
	}
}

// configFlags say which configuration is compiled.
func configFlags() []cli.Flag {
	return []cli.Flag{
		pathValue("cwd", "work in `DIR`"),
		pathValues("config", "add `FILE` as the last layer of configuration"),
		toggle("trust", "trust this repository's configuration for one run"),
		toggle("strict", "exit 2 if any of the configuration is held"),
		value("repo-config", "take the repository's configuration from `GIT-REF`, or \"none\""),
		toggle("help", "print this help", "h"),
	}
}

// commonFlags are taken by every verb, whether or not its help shows them, so that a script can pass the same flags to any verb.
func commonFlags() []cli.Flag { return slices.Concat(sessionFlags(), configFlags()) }

// listedFlags are those that a verb's help and completions show. It inherits the rest from the application.
func (v Verb) listedFlags() []cli.Flag {
	if v.Sessions {
		return withCommonFlags(v.Flags, commonFlags())
	}
	return withCommonFlags(v.Flags, configFlags())
}

// withCommonFlags returns a verb's own flags, and then the common flags whose names those leave free.
func withCommonFlags(own, common []cli.Flag) []cli.Flag {
	if len(own) == 0 {
		return common
	}
	var taken []string
	for _, flag := range own {
		taken = append(taken, flag.Names()...)
	}
	flags := slices.Clone(own)
	for _, flag := range common {
		if !slices.ContainsFunc(flag.Names(), func(name string) bool { return slices.Contains(taken, name) }) {
			flags = append(flags, flag)
		}
	}
	return flags
}

func flagNamed(flags []cli.Flag, name string) cli.DocGenerationFlag {
	for _, flag := range flags {
		if slices.Contains(flag.Names(), name) {
			return flag.(cli.DocGenerationFlag)
		}
	}
	return nil
}
