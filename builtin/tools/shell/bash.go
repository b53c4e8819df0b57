// Package shell has the tools that run shell commands: bash, and job for those
// that bash leaves running.
package shell

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"indus/dsl"
	"indus/engine/contract"
)

const (
	// longestCommand is a little under the most that Linux passes as one argument.
	longestCommand = 120 << 10
	longestTimeout = 24 * time.Hour
)

// Bash runs a command in a new shell.
type Bash struct{}

type bashArgs struct {
	Command    string      `json:"command"`
	Timeout    *float64    `json:"timeout"`
	Background bool        `json:"background"`
	Sandbox    dsl.Sandbox `json:"sandbox"`
}

func parseBash(use *contract.Use) (bashArgs, error) {
	var args bashArgs
	err := json.Unmarshal(use.Args, &args)
	switch {
	case err != nil:
	case strings.TrimSpace(args.Command) == "":
		err = errors.New("command is empty")
	case strings.ContainsRune(args.Command, 0):
		err = errors.New(`command holds a NUL byte, which no shell can take; write it as \0 for printf`)
	case len(args.Command) > longestCommand:
		err = fmt.Errorf("command is over %d KB; write it to a file, and run that", longestCommand>>10)
	case args.Timeout != nil && (*args.Timeout <= 0 || *args.Timeout > longestTimeout.Seconds()):
		err = fmt.Errorf("timeout is in seconds, above 0 and up to %.0f", longestTimeout.Seconds())
	}
	return args, err
}

// Reach returns the command, and the sandbox that it asks for.
func (Bash) Reach(use *contract.Use) (contract.Reach, error) {
	args, err := parseBash(use)
	return contract.Reach{Script: args.Command, Sandbox: args.Sandbox, Granted: use.Block.Exec.Sandbox}, err
}

// Run runs the command to its end, or starts it as a job.
func (Bash) Run(ctx context.Context, use *contract.Use) (contract.Output, error) {
	args, err := parseBash(use)
	if err != nil {
		return contract.Output{}, err
	}
	line := dsl.Line{Script: args.Command, Dir: use.Workspace.Cwd}
	if args.Background {
		job, err := use.Jobs.Start(contract.Launch{Line: line, Sandbox: use.Sandbox})
		if err != nil {
			return contract.Output{}, err
		}
		return contract.Output{Text: withNotes(fmt.Sprintf("Started job %s.", job.ID), explainJob(use))}, nil
	}
	if args.Timeout != nil {
		line.Timeout = max(time.Duration(*args.Timeout*float64(time.Second)), time.Millisecond)
	}
	return Execute(ctx, use, line)
}
