package boot

import (
	"context"

	"indus/engine/contract"
)

// Options returns what the flags ask of a session, for a verb that makes its own engines.
func (c *Call) Options(ctx context.Context) (contract.SessionOptions, error) {
	built, err := buildInvocation(ctx, *c)
	return built.Invocation.Options, err
}
