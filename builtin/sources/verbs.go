package sources

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"indus/dsl"
	"indus/engine"
	"indus/engine/boot"
)

// HookVerb is `indus hook`. It cannot fail, since an agent takes a hook's failure as an order to stop.
func HookVerb() boot.Verb {
	return boot.Verb{
		Name: "hook", Args: "SOURCE", Usage: "Tell the office of another agent's event, given on stdin", Bare: true,
		Run: func(ctx context.Context, call *boot.Call) error {
			if dirs, err := engine.UserDirs(); err == nil && len(call.Args) > 0 {
				Forward(ctx, dirs, call.Args[0], call.Stdin)
			}
			return nil
		},
	}
}

// ConnectVerb is `indus connect`.
func ConnectVerb() boot.Verb {
	return hooksVerb("connect", "Add the office's hooks to another agent's settings", func(block *dsl.Source, program string) (string, error) {
		changed, err := Connect(block, program)
		if !changed {
			return fmt.Sprintf("%s already has the hooks.", block.Hooks.File), err
		}
		return strings.TrimSpace(fmt.Sprintf("Added hooks to %s. %s", block.Hooks.File, block.Hooks.Note)), err
	})
}

// DisconnectVerb is `indus disconnect`.
func DisconnectVerb() boot.Verb {
	return hooksVerb("disconnect", "Remove the office's hooks from another agent's settings", func(block *dsl.Source, program string) (string, error) {
		changed, err := Disconnect(block, program)
		if !changed {
			return fmt.Sprintf("%s has no hooks of ours.", block.Hooks.File), err
		}
		return fmt.Sprintf("Removed the hooks from %s.", block.Hooks.File), err
	})
}

func hooksVerb(name, usage string, do func(block *dsl.Source, program string) (outcome string, err error)) boot.Verb {
	return boot.Verb{Name: name, Args: "SOURCE", Usage: usage, Run: func(ctx context.Context, call *boot.Call) error {
		program, err := call.Program(ctx)
		if err != nil {
			return err
		}
		block, err := hookable(program, call.Args)
		if err != nil {
			return boot.Usage(err)
		}
		self, err := ownPath()
		if err != nil {
			return err
		}
		outcome, err := do(block, self)
		if err == nil {
			_, err = fmt.Fprintln(call.Stdout, dsl.Printable(outcome))
		}
		return err
	}}
}

func hookable(program *dsl.Program, args []string) (*dsl.Source, error) {
	var names []string
	for _, block := range program.Sources.All() {
		if block.Hooks != nil {
			names = append(names, block.Name)
		}
	}
	if len(args) != 1 {
		return nil, fmt.Errorf("name one source: %s", strings.Join(names, ", "))
	}
	block := program.Sources.Get(args[0])
	switch {
	case block == nil:
		return nil, fmt.Errorf("there is no source %q; those with hooks are: %s", args[0], strings.Join(names, ", "))
	case block.Hooks == nil:
		return nil, fmt.Errorf("source.%s has no hooks block; the office follows it without", block.Name)
	}
	return block, nil
}

// ownPath prefers the name on the PATH, which outlives an upgrade, to the file that it links to.
func ownPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		listed := filepath.Join(dir, filepath.Base(self))
		if real, err := filepath.EvalSymlinks(listed); err == nil && real == self {
			return listed, nil
		}
	}
	return self, nil
}
