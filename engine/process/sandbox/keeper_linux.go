package sandbox

import (
	"encoding/json"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

const keeperArgument = "--sandbox-keeper"

// canKeep is whether a second copy of this program would become a keeper.
var canKeep atomic.Bool

// Reexec turns this process into a cell's keeper, if that is what it was started
// for, and then never returns.
func Reexec() {
	if len(os.Args) != 2 || os.Args[1] != keeperArgument || os.Getpid() != 1 {
		canKeep.Store(true)
		return
	}
	const controlFD = 3
	unix.CloseOnExec(controlFD)
	_ = unix.SetNonblock(controlFD, true)
	keep(os.NewFile(controlFD, "control"))
	os.Exit(0)
}

// keeper is the first process of a cell. One of its threads is confined, and
// starts the programs; the others keep the right to mount.
type keeper struct {
	plan     *Plan
	confined chan func()

	mutex  sync.Mutex
	groups map[int]*os.File // the line of each process group, by its leader
}

// keep serves requests until indus closes its end of control, or dies.
func keep(control *os.File) {
	k := &keeper{confined: make(chan func()), groups: map[int]*os.File{}}
	err := json.NewDecoder(control).Decode(&k.plan)
	if err == nil {
		err = k.build()
	}
	answer(control, err)
	for err == nil {
		var fds []int
		if fds, err = receiveFiles(control); len(fds) == filesPerRequest {
			_ = unix.SetNonblock(fds[0], true)
			go k.serve(os.NewFile(uintptr(fds[0]), "line"), fds[1:])
		}
	}
}

func (k *keeper) build() error {
	// Programs share a Landlock domain with the confined thread. This keeps them from tracing it.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	if err := furnish(k.plan); err != nil {
		return err
	}
	// Caught, not ignored, since programs would inherit that: `kill 1` must not end the cell.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM)
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, unix.SIGCHLD)
	go func() {
		for range ended {
			k.reap()
		}
	}()

	// The mounts already carve out what is read-only or hidden.
	open := &Plan{Areas: []Area{{Path: "/dev/shm"}, {Path: "/dev/pts"}, {Path: "/dev/ptmx"}}}
	for _, area := range k.plan.Areas {
		if area.Access == Writable {
			open.Areas = append(open.Areas, area)
		}
	}
	ready := make(chan error)
	go onSpareThread(func() {
		ready <- confine(open)
		for work := range k.confined {
			work()
		}
	})
	return <-ready
}

// serve starts one program, and then passes on the signals that indus sends for it.
func (k *keeper) serve(line *os.File, streams []int) {
	defer line.Close()
	messages := json.NewDecoder(line)
	var wanted request
	leader, err := 0, messages.Decode(&wanted)

	k.mutex.Lock() // so that the answer comes before the news of its end
	if err == nil {
		leader, err = k.start(wanted, streams)
	}
	if err == nil {
		k.groups[leader] = line
	}
	for _, fd := range streams {
		unix.Close(fd)
	}
	answer(line, err)
	k.mutex.Unlock()

	var received syscall.Signal
	for err == nil && messages.Decode(&received) == nil {
		k.mutex.Lock()
		if k.groups[leader] == line {
			_ = unix.Kill(-leader, received)
		}
		k.mutex.Unlock()
	}
}

func (k *keeper) start(wanted request, streams []int) (leader int, err error) {
	if err := protect(k.plan, wanted.Guards); err != nil {
		return 0, fmt.Errorf("protecting the workspace: %w", err)
	}
	cover(wanted.Sockets)
	done := make(chan struct{})
	k.confined <- func() {
		defer close(done)
		leader, err = syscall.ForkExec(wanted.Path, unpack(wanted.Args), &syscall.ProcAttr{
			Dir:   wanted.Dir,
			Env:   unpack(wanted.Env),
			Files: []uintptr{uintptr(streams[0]), uintptr(streams[1]), uintptr(streams[2])},
			Sys:   &syscall.SysProcAttr{Setsid: true},
		})
	}
	<-done
	return leader, err
}

// reap collects every process of the cell that has ended, orphans included.
func (k *keeper) reap() {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for {
		var status unix.WaitStatus
		pid, _ := unix.Wait4(-1, &status, unix.WNOHANG, nil)
		if pid <= 0 {
			break
		}
		if line := k.groups[pid]; line != nil {
			_ = json.NewEncoder(line).Encode(reply{Code: status.ExitStatus(), Lingers: unix.Kill(-pid, 0) == nil})
		}
	}
	for leader, line := range k.groups {
		if unix.Kill(-leader, 0) != nil {
			delete(k.groups, leader)
			line.Close()
		}
	}
}
