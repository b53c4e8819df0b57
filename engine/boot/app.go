package boot

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"
)

const appHelp = `indus is a terminal coding agent.

Usage: indus [flags] [prompt...]
       indus VERB [flags] [arguments]

In a prompt, @path attaches a file, a leading /NAME runs a command, and - waits for stdin.

Verbs:{{range .VisibleCommands}}
  {{.Name}} {{.ArgsUsage}}{{"\t"}}{{.Usage}}{{end}}
` + flagsHelp

const verbHelp = `Usage: {{.HelpName}} [flags]{{with .ArgsUsage}} {{.}}{{end}}

{{.Usage}}
` + flagsHelp

const flagsHelp = `
Flags:{{range .VisibleFlags}}
  {{.}}{{end}}
`

// App returns the whole application: a command for each verb, and a session when there is no verb.
func (c *Call) App() *cli.App { return c.newApp(appFlags(), c.Kit.Verbs) }

// appFor returns as much of the application as a line uses, since urfave/cli compares each flag with every other.
func (c *Call) appFor(line commandLine) *cli.App {
	if line.lists() {
		return c.App()
	}
	var verbs []Verb
	if line.verb != nil {
		verbs = []Verb{*line.verb}
	}
	return c.newApp(slices.DeleteFunc(appFlags(), func(flag cli.Flag) bool { return !line.gives(flag) }), verbs)
}

func (c *Call) newApp(flags []cli.Flag, verbs []Verb) *cli.App {
	app := &cli.App{
		Name:                  "indus",
		Flags:                 flags,
		Action:                c.runSession,
		Writer:                c.Stdout,
		ErrWriter:             c.Stderr,
		EnableBashCompletion:  true,
		CustomAppHelpTemplate: appHelp,
		HideHelp:              true, // --help still works, but is among our own flags, and "help" is no command
		OnUsageError:          usageError,
		ExitErrHandler:        func(*cli.Context, error) {}, // the default would exit before the teardown
	}
	for _, verb := range verbs {
		app.Commands = append(app.Commands, c.newCommand(verb))
	}
	return app
}

func (c *Call) newCommand(verb Verb) *cli.Command {
	for _, flag := range verb.Flags {
		if toggle, ok := flag.(*cli.BoolFlag); ok {
			toggle.DisableDefaultText = true // else the help says "(default: false)"
		}
	}
	return &cli.Command{
		Name:               verb.Name,
		ArgsUsage:          verb.Args,
		Usage:              verb.Usage,
		Flags:              verb.listedFlags(),
		Action:             c.runVerb,
		CustomHelpTemplate: verbHelp,
		HideHelp:           true,
		OnUsageError:       usageError,
	}
}

func usageError(_ *cli.Context, err error, _ bool) error { return Usage(err) }

// runVerb is the action of every command.
func (c *Call) runVerb(flags *cli.Context) error {
	c.Flags = flags
	c.printsEvents = c.line.verb.Events && flags.Bool("json")
	if c.line.bare {
		return c.line.verb.Run(flags.Context, c)
	}
	located, err := locateWorkspace(flags.Context, *c)
	if err != nil {
		return err
	}
	return c.line.verb.Run(flags.Context, &located)
}

// runSession is the action when there is no verb.
func (c *Call) runSession(flags *cli.Context) error {
	c.Flags = flags
	c.printsEvents = flags.Bool("json")
	if flags.Bool("version") {
		_, err := fmt.Fprintln(c.Stdout, "indus", Version())
		return err
	}
	if flags.Bool("list-models") {
		return listModels(flags.Context, *c)
	}
	if err := c.refuseMistypedVerb(); err != nil {
		return err
	}

	booted, err := c.boot(flags.Context, "")
	if err != nil {
		return err
	}
	if flags.Bool("detach") {
		return booted.runDetached(flags.Context)
	}
	return booted.drive(flags.Context)
}
