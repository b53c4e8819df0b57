package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"indus/engine/contract"
)

// unattended keeps programs from waiting for a person who is not there.
var unattended = []string{
	"TERM=dumb",
	"NO_COLOR=1",
	"PAGER=cat",
	"GIT_PAGER=cat",
	"GIT_EDITOR=true",
	"GIT_TERMINAL_PROMPT=0",
}

// shell is bash, which models write for, or else any POSIX shell.
var shell = sync.OnceValue(func() string {
	if path, err := exec.LookPath("bash"); err == nil {
		return path
	}
	return "sh"
})

// command turns a launch into a command that has no streams yet.
func (s *Supervisor) command(launch contract.Launch) (*exec.Cmd, error) {
	argv := launch.Argv
	if launch.Script != "" {
		argv = []string{shell(), "-c", launch.Script}
	}
	if len(argv) == 0 {
		return nil, errors.New("there is no program to run")
	}
	// Left to the start itself, a missing folder reads as a missing program.
	if launch.Dir != "" {
		if _, err := os.Stat(launch.Dir); err != nil {
			return nil, fmt.Errorf("cannot run in %s: %w", launch.Dir, errors.Unwrap(err))
		}
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = launch.Dir
	inherited := cmd.Environ()
	if !launch.KeepKeys {
		inherited = s.withoutKeys(inherited)
	}
	cmd.Env = slices.Concat(inherited, unattended, launch.Env)
	return cmd, cmd.Err
}

func (s *Supervisor) withoutKeys(environment []string) []string {
	var names, secrets []string
	if s.options.HideEnv != nil {
		names = s.options.HideEnv()
	}
	if s.options.Secrets != nil {
		secrets = s.options.Secrets()
	}
	return slices.DeleteFunc(environment, func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name) || slices.Contains(secrets, strings.TrimSpace(value))
	})
}

// Installed reports whether a program can be found.
func Installed(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
