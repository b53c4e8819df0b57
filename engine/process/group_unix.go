//go:build unix

package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
)

// watchScript keeps the last line that it reads, a list of process groups, and
// kills them when its input ends. That happens however indus does.
const watchScript = `while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups`

// watchdog knows the process groups that may still have members, and keeps a
// small shell informed of them.
type watchdog struct {
	mutex  sync.Mutex
	shell  *exec.Cmd
	input  io.WriteCloser
	groups []int // negated, as kill takes them
}

// start has begin start cmd as the leader of a new session, and watches its group.
func (w *watchdog) start(cmd *exec.Cmd, begin func(*exec.Cmd) error) (group, error) {
	if err := w.wake(); err != nil {
		return nil, fmt.Errorf("starting the watchdog: %w", err)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := begin(cmd); err != nil {
		return nil, err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.groups = append(w.groups, -cmd.Process.Pid)
	w.report()
	return &localGroup{cmd: cmd, watchdog: w}, nil
}

func (w *watchdog) wake() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.shell != nil {
		return nil
	}
	cmd := &exec.Cmd{
		Path:        "/bin/sh",
		Args:        []string{"sh", "-c", watchScript},
		Env:         []string{},
		Dir:         "/",
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	input, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	w.shell, w.input = cmd, input
	return nil
}

func (w *watchdog) report() {
	var line []byte
	for _, id := range w.groups {
		line = fmt.Appendf(line, "%d ", id)
	}
	// If the shell was killed, close still ends the groups.
	_, _ = w.input.Write(append(line, '\n'))
}

// prune forgets the groups that are empty, whose numbers the system may use again.
func (w *watchdog) prune() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.groups = slices.DeleteFunc(w.groups, func(id int) bool { return syscall.Kill(id, 0) != nil })
	w.report()
}

func (w *watchdog) signal(id int, signal syscall.Signal) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if slices.Contains(w.groups, id) {
		_ = syscall.Kill(id, signal)
	}
}

func (w *watchdog) close() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.shell == nil {
		return
	}
	for _, id := range w.groups {
		_ = syscall.Kill(id, syscall.SIGKILL)
	}
	w.groups = nil
	w.report()
	w.input.Close()
	_ = w.shell.Wait()
	w.shell = nil
}

// localGroup is a process group whose leader is a child of indus.
type localGroup struct {
	cmd      *exec.Cmd
	watchdog *watchdog
}

func (g *localGroup) Wait() int {
	_ = g.cmd.Wait() // the code says it all
	g.watchdog.prune()
	return g.cmd.ProcessState.ExitCode()
}

func (g *localGroup) Terminate() { g.watchdog.signal(-g.cmd.Process.Pid, syscall.SIGTERM) }
func (g *localGroup) Kill()      { g.watchdog.signal(-g.cmd.Process.Pid, syscall.SIGKILL) }

// buffered returns what a pipe holds now, without waiting for more.
func buffered(pipe *os.File) []byte {
	const largestPipe = 1 << 20
	raw, err := pipe.SyscallConn()
	if err != nil {
		return nil
	}
	data := make([]byte, largestPipe)
	size := 0
	_ = raw.Control(func(fd uintptr) { size, _ = syscall.Read(int(fd), data) })
	return data[:max(size, 0)]
}
