package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"indus/dsl"
	"indus/engine/contract"
)

// Command is one call of git.
type Command struct {
	Dir   string
	Args  []string
	Env   []string // NAME=value
	Stdin string
}

// Error is a call of git that failed.
type Error struct {
	Verb   string
	Code   int
	Stderr string
}

func (e *Error) Error() string {
	if e.Stderr == "" {
		return fmt.Sprintf("git %s ended with status %d", e.Verb, e.Code)
	}
	return fmt.Sprintf("git %s: %s", e.Verb, e.Stderr)
}

// Run runs git in dir and returns what it printed. It runs no hook, filter or
// monitor of the repository, and asks no question.
func Run(ctx context.Context, processes contract.Processes, dir string, args ...string) ([]byte, error) {
	return Command{Dir: dir, Args: args}.Run(ctx, processes)
}

// Run runs the command, with the same care as the function Run.
func (c Command) Run(ctx context.Context, processes contract.Processes) ([]byte, error) {
	settings := []setting{
		{"core.hooksPath", os.DevNull},
		{"core.fsmonitor", "false"},
		{"core.quotePath", "false"},
		{"diff.ignoreSubmodules", "dirty"}, // to look inside one is to run git under its configuration
		{"gc.auto", "0"},
		{"log.showSignature", "false"},
		{"maintenance.auto", "false"},
		{"protocol.ext.allow", "never"},
		{"submodule.recurse", "false"},
	}
	if c.verb() == "status" && c.Env == nil && plainlyNamesNoFilter(c.Dir) {
		c.Env = []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(c.Dir)}
	} else if c.readsContent() {
		settings = append(settings, c.drivers(ctx, processes)...)
	}
	if slices.Contains([]string{"diff", "log", "show"}, c.verb()) {
		c.Args = slices.Insert(slices.Clone(c.Args), 1, "--no-ext-diff", "--no-textconv")
	}
	return c.start(ctx, processes, settings)
}

// setting overrides one key of git's configuration.
type setting struct{ key, value string }

func (c Command) verb() string {
	if len(c.Args) == 0 {
		return ""
	}
	return c.Args[0]
}

func (c Command) start(ctx context.Context, processes contract.Processes, settings []setting) ([]byte, error) {
	env := []string{"GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", fmt.Sprint("GIT_CONFIG_COUNT=", len(settings))}
	for i, setting := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting.value))
	}
	var stdout, stderr bytes.Buffer
	exit, err := processes.Run(ctx, contract.Launch{
		Line:   dsl.Line{Argv: c.argv(), Dir: c.Dir, Env: append(env, c.Env...), Stdin: c.Stdin},
		Stdout: &stdout,
		Stderr: &stderr,
	})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, fmt.Errorf("cannot run git: %w", err)
	case exit.Code != 0:
		return stdout.Bytes(), &Error{Verb: c.verb(), Code: exit.Code, Stderr: strings.TrimSpace(stderr.String())}
	}
	return stdout.Bytes(), nil
}

// argv drops the variables by which a git that started indus, from a hook or an
// alias, would turn this one on its own repository and index.
func (c Command) argv() []string {
	var unset []string
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"} {
		if _, inherited := os.LookupEnv(name); inherited {
			unset = append(unset, "-u", name)
		}
	}
	if unset == nil || runtime.GOOS == "windows" {
		return slices.Concat([]string{"git"}, c.Args)
	}
	return slices.Concat([]string{"env"}, unset, c.Env, []string{"git"}, c.Args)
}

// Fields splits the output of a command that was given -z.
func Fields(output []byte) []string {
	if len(output) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00")
}
