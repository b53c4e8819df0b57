// Package declared runs the tools that are written wholly in HCL: those with
// run or shell, and those with http.
package declared

import (
	"cmp"
	"context"
	"time"

	"indus/builtin/tools/shell"
	"indus/dsl"
	"indus/engine/contract"
)

// defaultTimeout bounds a tool whose block sets none.
const defaultTimeout = 2 * time.Minute

// Program runs a tool's run or shell.
type Program struct{}

// Reach returns what the tool would run with these arguments.
func (Program) Reach(use *contract.Use) (contract.Reach, error) {
	line, err := use.Block.Exec.Line(withoutCredentials(use.Scope))
	return contract.Reach{Argv: line.Argv, Script: line.Script, Dir: line.Dir, Granted: use.Block.Exec.Sandbox}, err
}

// Run runs it.
func (Program) Run(ctx context.Context, use *contract.Use) (contract.Output, error) {
	line, err := use.Block.Exec.Line(use.Scope)
	if err != nil {
		return contract.Output{}, err
	}
	line.Timeout = cmp.Or(line.Timeout, defaultTimeout)
	return shell.Execute(ctx, use, line)
}

// withoutCredentials keeps a credential's program from running for a call that may yet be denied.
func withoutCredentials(scope dsl.Scope) dsl.Scope {
	scope.Credential = func(name string) (string, error) { return name, nil }
	return scope
}
