// Package undo holds the verbs that take back, and bring back, what a turn did to files.
package undo

import (
	"context"
	"encoding/json"
	"fmt"

	"indus/engine/ansi"
	"indus/engine/boot"
	"indus/engine/contract"
)

// Undo is `indus undo`.
func Undo() boot.Verb {
	return verb(contract.Undo, "Take back the last turn's changes to files, in the newest session here or --session")
}

// Redo is `indus redo`.
func Redo() boot.Verb { return verb(contract.Redo, "Bring back what undo took") }

func verb(operation contract.Operation[contract.None, contract.Reversal], usage string) boot.Verb {
	return boot.Verb{Name: string(operation), Usage: usage, Run: func(ctx context.Context, call *boot.Call) error {
		if len(call.Args) > 0 {
			return boot.Usagef("%s takes no arguments. To say this to the agent, put it in quotes", operation)
		}
		if _, err := call.Engine(ctx); err != nil {
			return err
		}
		call.Invocation.Options.Continue = true
		session, err := call.Open(ctx, false)
		if err != nil {
			return err
		}
		reversal, err := operation.Call(ctx, session, contract.None{})
		if err != nil {
			return err
		}
		if call.Flags.Bool("json") {
			return json.NewEncoder(call.Stdout).Encode(reversal)
		}
		_, err = fmt.Fprintln(call.Stdout, ansi.Clean(reversal.String()))
		return err
	}}
}
