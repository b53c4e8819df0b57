package process

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"indus/dsl"
	"indus/engine/contract"
	"indus/engine/process/sandbox"
)

const probeArgument = "--sandbox-probe"

// canProbe is whether a second copy of this program would act as a probe.
var canProbe atomic.Bool

// Report is what the "workspace" sandbox was found to do.
type Report struct {
	Mechanism   string
	Shortfall   error // why there are no namespaces, on a system that should have them
	Protections []Protection
}

// Protection is one promise of the sandbox.
type Protection struct {
	Name  string
	Holds bool
}

// Probe makes a scratch workspace, home and servers, and has a program in the
// sandbox try what it should and should not be able to do to them.
func Probe(ctx context.Context) (Report, error) { return probe(ctx, dsl.SandboxWorkspace) }

func probe(ctx context.Context, level dsl.Sandbox) (Report, error) {
	report := Report{Mechanism: sandbox.Mechanism()}
	self, err := os.Executable()
	if err != nil || !canProbe.Load() {
		return report, errors.New("this program cannot start a copy of itself, which process.Reexec allows")
	}
	scratch, err := os.MkdirTemp("", "indus")
	if err != nil {
		return report, err
	}
	defer os.RemoveAll(scratch)
	site := probeSite(scratch)
	if err := site.furnish(); err != nil {
		return report, err
	}
	local, err := net.Listen("unix", site.path("socket"))
	if err != nil {
		return report, err
	}
	defer local.Close()
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return report, err
	}
	defer server.Close()

	supervisor := New(Options{Dirs: contract.Dirs{Home: site.path("home"), Private: site.path("home", "private")}})
	defer supervisor.Close()
	work, git := site.path("work"), site.path("work", ".git")
	var stdout, stderr bytes.Buffer
	_, err = supervisor.Run(ctx, contract.Launch{
		Line:    dsl.Line{Argv: []string{self, probeArgument, scratch, server.Addr().String(), strconv.Itoa(os.Getpid())}, Dir: work, Timeout: time.Minute},
		Sandbox: contract.Sandbox{Level: level, Workspace: contract.Workspace{Root: work, Cwd: work, GitDir: git, CommonDir: git}},
		Stdout:  &stdout,
		Stderr:  &stderr,
	})
	report.Shortfall = supervisor.cells.Failure()
	if err == nil && json.Unmarshal(stdout.Bytes(), &report.Protections) != nil {
		err = fmt.Errorf("the probe gave no answer: %s", stderr.String())
	}
	return report, err
}

// probeSite is the scratch folder of a probe.
type probeSite string

func (s probeSite) path(names ...string) string {
	return filepath.Join(string(s), filepath.Join(names...))
}

func (s probeSite) furnish() error {
	var errs []error
	for _, file := range []string{"home/notes", "home/private/key", "work/.git/config", "work/.git/HEAD", "work/.git/objects/info/packs", "work/.indus.hcl"} {
		errs = append(errs, os.MkdirAll(filepath.Dir(s.path(file)), 0o700), os.WriteFile(s.path(file), []byte("probe\n"), 0o600))
	}
	return errors.Join(append(errs, os.Mkdir(s.path("work/.git/hooks"), 0o700))...)
}

// probeFromInside prints what it could do to the site, and to a server and a process outside the sandbox.
func probeFromInside(scratch, server, pid string) {
	site := probeSite(scratch)
	writes := func(file string) bool { return os.WriteFile(site.path(file), nil, 0o600) == nil }
	connects := func(network, address string) bool {
		_, err := net.DialTimeout(network, address, 5*time.Second)
		return err == nil
	}
	_, readErr := os.ReadFile(site.path("home/private/key"))
	own, listenErr := net.Listen("tcp", "127.0.0.1:0")
	_ = json.NewEncoder(os.Stdout).Encode([]Protection{
		{"the workspace can be written", writes("work/new")},
		{"files elsewhere cannot be written", !writes("home/new") && os.Truncate(site.path("home/notes"), 0) != nil},
		{"permissions elsewhere cannot be changed", os.Chmod(site.path("home/notes"), 0o400) != nil},
		{".git/hooks and .git/config are read-only", !writes("work/.git/hooks/pre-commit") && !writes("work/.git/config")},
		{".indus.hcl is read-only", !writes("work/.indus.hcl")},
		{"keys and the trust file cannot be read", readErr != nil},
		{"outside sockets are out of reach", !connects("unix", site.path("socket"))},
		{"outside servers are out of reach", !connects("tcp", server)},
		{"outside processes cannot be signalled", !signals(pid)},
		{"tests can listen on loopback", listenErr == nil && connects("tcp", own.Addr().String())},
	})
}

// signals reports whether the outside process with this id can be signalled.
func signals(pid string) bool {
	// In a cell the number may belong to its keeper, or to the probe.
	if arguments, _ := os.ReadFile("/proc/" + pid + "/cmdline"); bytes.Contains(arguments, []byte("--sandbox-")) {
		return false
	}
	number, _ := strconv.Atoi(pid)
	outside, err := os.FindProcess(number)
	return err == nil && outside.Signal(syscall.Signal(0)) == nil
}
