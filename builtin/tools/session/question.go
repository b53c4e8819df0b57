package session

import (
	"cmp"
	"context"
	"encoding/json"

	"indus/engine/contract"
)

// Question asks the user.
type Question struct{ inward }

// Run implements contract.Tool.
func (Question) Run(ctx context.Context, use *contract.Use) (contract.Output, error) {
	var args struct {
		Question string
		Options  []string
	}
	if err := json.Unmarshal(use.Args, &args); err != nil {
		return contract.Output{}, err
	}
	answer, err := use.Caller.Ask(ctx, args.Question, args.Options)
	if err != nil {
		return contract.Output{}, err
	}
	return contract.Output{Text: cmp.Or(answer, "The user gave no answer.")}, nil
}
