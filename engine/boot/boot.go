// Package boot turns a command line into a run: it reads the flags, picks a verb
// or runs the boot pipeline to pick a runner, and tears everything down after.
package boot

import (
	"context"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/urfave/cli/v2"

	"indus/dsl"
	"indus/engine"
	"indus/engine/boot/launch"
	"indus/engine/contract"
	"indus/engine/process"
)

// Kit is everything that Go supplies.
type Kit struct {
	Registry contract.Registry
	Runners  map[string]Runner // by builtin
	FrontEnd Runner            // runs the runner blocks that have run or shell
	Fallback string            // the runner block for an invocation that none accepts
	Verbs    []Verb
	Sources  []string // the decoders that a source block may name
	Actions  []string // what only the console does
	Keys     []string // what settings.keys may bind
	CheckKey func(name string) error
}

// Runner drives a session from start to end.
type Runner func(ctx context.Context, call *Call) error

// Verb is a first word that does something other than start a session with a prompt.
type Verb struct {
	Name  string
	Args  string // as help shows them
	Usage string
	Flags []cli.Flag // besides the common ones, which they may shadow
	Run   func(ctx context.Context, call *Call) error

	// Sessions says that it runs sessions, so that help shows the flags for them,
	// and its engine may write to the data folder.
	Sessions bool
	// Events says that with --json it prints a run's events, so that even a failure to start ends in a result.
	Events bool
	// Bare says that, as the first word, it gets the other words as they are:
	// no flag is read and no folder located, so nothing can fail before it runs.
	Bare bool
	// OnlyIfFits says that the word is a verb only on a line with no other word, and no flag
	// but those that its help shows. Any other line is a prompt, as it was before there was this verb.
	OnlyIfFits bool
}

// Config returns an engine's configuration for this kit and these bundled layers.
func (k Kit) Config(bundled ...fs.FS) engine.Config {
	names := dsl.Primitives{Runners: slices.Sorted(maps.Keys(k.Runners)), Sources: k.Sources, Actions: k.Actions, Keys: k.Keys, CheckKey: k.CheckKey}
	for _, stage := range stages() {
		names.Stages = append(names.Stages, stage.Stage)
	}
	return engine.Config{Bundled: bundled, Registry: k.Registry, Names: names, Version: Version()}
}

// version is set by the linker in a release.
var version string

// Version is that of this binary.
func Version() string {
	if version != "" {
		return version
	}
	return "0.1.0-dev"
}

// Stdio are the streams of a run.
type Stdio struct {
	Stdin  io.Reader
	Stdout io.Writer
	Stderr io.Writer
}

// Main runs the process's command line, and returns its exit code. The first of
// the bundled layers holds the boot pipeline.
func Main(kit Kit, bundled ...fs.FS) int {
	process.Reexec()
	if os.Getenv(launch.Variable) == "" && kit.mayDetach(os.Args[1:]) {
		launch.Run()
	}
	raiseHeapFloor()

	signalled, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(signalled, stop) // a second signal does not wait for the teardown
	ctx, cancel := context.WithCancel(signalled)
	defer cancel()

	// A closed pipe then shows as a failed write, and the teardown still runs.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	call := &Call{Stdio: Stdio{os.Stdin, os.Stdout, os.Stderr}, Kit: kit, config: kit.Config(bundled...), launcher: findLauncher(cancel)}
	code := call.run(ctx, os.Args[1:])
	call.launcher.exitWith(code)
	return code
}

// Run runs one command line, and returns its exit code.
func Run(ctx context.Context, kit Kit, bundled []fs.FS, args []string, stdio Stdio) int {
	return (&Call{Stdio: stdio, Kit: kit, config: kit.Config(bundled...)}).run(ctx, args)
}

// Rerun runs another command line in this process, starting from a configuration of the caller's.
func (c *Call) Rerun(ctx context.Context, config engine.Config, args []string) error {
	return &Exit{Code: (&Call{Stdio: c.Stdio, Kit: c.Kit, config: config}).run(ctx, args)}
}

func (c *Call) run(ctx context.Context, args []string) int {
	c.teardown = new(teardown)
	defer c.teardown.run(c.Stderr)

	line, err := c.Kit.readCommandLine(args)
	// This stands if the flags cannot be parsed, so that even a usage error ends in a result event.
	c.printsEvents = (line.verb == nil || line.verb.Events) && slices.Contains(args, "--json")
	if err != nil {
		return c.report(ctx, Usage(err))
	}
	c.Args = line.words
	c.line = line
	return c.report(ctx, c.appFor(line).RunContext(ctx, line.cliArgs()))
}
