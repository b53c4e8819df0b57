// Package explain is the verb that says what the configuration comes to, and why. It runs nothing.
package explain

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/urfave/cli/v2"

	"indus/dsl"
	"indus/engine/boot"
)

// Verb is `indus explain`.
func Verb() boot.Verb {
	return boot.Verb{
		Name: "explain", Args: "[KIND[.NAME]]", Usage: "Show each value with the line that set it; or the briefing; or the verdict on a call", Run: run,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "briefing", Usage: "print what the model is told, and the size of each section"},
			&cli.StringFlag{Name: "call", Usage: "judge a call of `TOOL`, with the JSON arguments that follow"},
			&cli.BoolFlag{Name: "json", Usage: "print JSON"},
		},
	}
}

func run(ctx context.Context, call *boot.Call) error {
	switch briefing := call.Flags.Bool("briefing"); {
	case len(call.Args) > 1:
		return boot.Usagef("explain takes one KIND or KIND.NAME. To say this to the agent, put it in quotes")
	case briefing && (len(call.Args) > 0 || call.Flags.IsSet("call")):
		return boot.Usagef("--briefing stands alone. To choose whose, pass --agent NAME")
	case briefing:
		return explainBriefing(ctx, call)
	case call.Flags.IsSet("call"):
		return explainCall(ctx, call)
	}
	return explainValues(ctx, call)
}

// answer prints data as JSON if that was asked for, and otherwise the text.
func answer[T any](call *boot.Call, data T, text string) error {
	if call.Flags.Bool("json") {
		return json.NewEncoder(call.Stdout).Encode(data)
	}
	_, err := fmt.Fprint(call.Stdout, dsl.Printable(text))
	return err
}
