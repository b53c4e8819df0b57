package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// Cells are a supervisor's cells. A cell is a set of namespaces, held open by a
// keeper: a second copy of this program, which starts commands on request.
//
// Commands with the same plan share a cell. So only the first pays for making it,
// and one can reach the server that another left listening on its loopback. The
// keeper is the cell's first process: when indus goes it ends, and all else with it.
type Cells struct {
	mutex   sync.Mutex
	cells   []*cell
	proven  bool // one has been made
	failure error
}

type cell struct {
	plan    *Plan
	keeper  *exec.Cmd
	control *os.File
	ended   chan struct{}
}

// Start starts cmd, whose three streams are files, in the plan's cell.
func (c *Cells) Start(plan *Plan, cmd *exec.Cmd) (Guest, error) {
	found, err := c.find(plan)
	if err != nil {
		return nil, err
	}
	return found.start(plan, cmd)
}

// Failure returns why cells cannot be made, once that has been tried.
func (c *Cells) Failure() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.failure
}

// Close ends every cell, and everything in them.
func (c *Cells) Close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, each := range c.cells {
		each.close()
	}
	c.cells = nil
}

func (c *Cells) find(plan *Plan) (*cell, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, each := range c.cells {
		if each.alive() && each.plan.Root == plan.Root && each.plan.Network == plan.Network && slices.Equal(each.plan.Areas, plan.Areas) {
			return each, nil
		}
	}
	if c.failure != nil {
		return nil, c.failure
	}
	c.cells = slices.DeleteFunc(c.cells, func(old *cell) bool {
		spent := !old.alive() || !exists(old.plan.Root)
		if spent {
			old.close()
		}
		return spent
	})
	opened, err := open(plan)
	switch {
	case err == nil:
		c.cells, c.proven = append(c.cells, opened), true
		return opened, nil
	case c.proven:
		// Cells work here, so this is no reason to settle for less.
		return nil, fmt.Errorf("making the sandbox: %w", err)
	default:
		c.failure = fmt.Errorf("%w: %w", ErrNoCell, err)
		return nil, c.failure
	}
}

func open(plan *Plan) (*cell, error) {
	if !canKeep.Load() {
		return nil, errors.New("this program does not call process.Reexec")
	}
	control, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	keeper := &exec.Cmd{
		Path:        "/proc/self/exe",
		Args:        []string{os.Args[0], keeperArgument},
		Env:         []string{"GOMAXPROCS=1"},
		Dir:         "/",
		ExtraFiles:  []*os.File{theirs},
		SysProcAttr: namespaces(plan),
	}
	err = keeper.Start()
	theirs.Close()
	if err != nil {
		control.Close()
		return nil, fmt.Errorf("the system refused to make them (%w)", cmp.Or(errors.Unwrap(err), err))
	}
	opened := &cell{plan: plan, keeper: keeper, control: control, ended: make(chan struct{})}
	go func() {
		_ = keeper.Wait()
		close(opened.ended)
	}()
	if err := exchange(control, json.NewDecoder(control), plan); err != nil {
		opened.close()
		return nil, err
	}
	return opened, nil
}

func namespaces(plan *Plan) *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{
		Setsid:      true,
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC,
		UidMappings: identity(os.Geteuid(), "/proc/self/uid_map"),
		GidMappings: identity(os.Getegid(), "/proc/self/gid_map"),
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN},
	}
	if !plan.Network {
		attributes.Cloneflags |= unix.CLONE_NEWNET
	}
	return attributes
}

// identity keeps ids as they are. A user may map only their own; root maps all
// that it has, so that it can still work on other users' files.
func identity(own int, mapFile string) []syscall.SysProcIDMap {
	var mappings []syscall.SysProcIDMap
	if os.Geteuid() == 0 {
		data, _ := os.ReadFile(mapFile)
		for line := range strings.Lines(string(data)) {
			var first, outer, size int
			if _, err := fmt.Sscan(line, &first, &outer, &size); err == nil {
				mappings = append(mappings, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
			}
		}
	}
	if mappings == nil {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	return mappings
}

func (c *cell) alive() bool {
	select {
	case <-c.ended:
		return false
	default:
		return true
	}
}

func (c *cell) close() {
	c.control.Close()
	_ = c.keeper.Process.Kill()
	<-c.ended
}

// start hands the keeper the command's streams, and a line of the command's own to talk over.
func (c *cell) start(plan *Plan, cmd *exec.Cmd) (Guest, error) {
	wanted, err := newRequest(cmd, cmp.Or(cmd.Dir, plan.Root), plan.Guards)
	if err != nil {
		return nil, err
	}
	line, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	err = sendFiles(c.control, theirs, cmd.Stdin.(*os.File), cmd.Stdout.(*os.File), cmd.Stderr.(*os.File))
	theirs.Close()
	replies := json.NewDecoder(line)
	if err == nil {
		err = exchange(line, replies, wanted)
	}
	if err != nil {
		line.Close()
		return nil, fmt.Errorf("starting %s: %w", cmd.Args[0], err)
	}
	return &guest{line: line, replies: replies}, nil
}

// guest implements Guest over its line to the keeper.
type guest struct {
	line    *os.File
	replies *json.Decoder
}

func (g *guest) Wait() int {
	ended := reply{Code: -1}
	if g.replies.Decode(&ended) != nil || !ended.Lingers {
		g.line.Close()
		return ended.Code
	}
	// The line stays open for signals until the keeper sees the group empty.
	go func() {
		_ = g.replies.Decode(&reply{})
		g.line.Close()
	}()
	return ended.Code
}

func (g *guest) Terminate() { _ = json.NewEncoder(g.line).Encode(unix.SIGTERM) }
func (g *guest) Kill()      { _ = json.NewEncoder(g.line).Encode(unix.SIGKILL) }
