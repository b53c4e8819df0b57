package sandbox

import (
	"cmp"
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

	// For programs that have no cell:
	listeners sync.Map // the inodes of their servers' sockets
	monitors  []*monitor
	leaving   sync.WaitGroup
}

// errNoCell means that this system, or this program, cannot make cells.
var errNoCell = errors.New("no namespaces")

// Failure returns why cells cannot be made, once that has been tried.
func (c *Cells) Failure() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.failure
}

// Close ends every cell, and everything in them.
func (c *Cells) Close() {
	c.mutex.Lock()
	cells := c.cells
	c.cells = nil
	c.mutex.Unlock()
	for _, each := range cells {
		each.close()
	}
}

// Drain follows Close, once every box has been closed too. It stops waiting for the daemons that have no cell.
func (c *Cells) Drain() {
	c.mutex.Lock()
	monitors := c.monitors
	c.monitors = nil
	c.mutex.Unlock()
	for _, each := range monitors {
		each.listener.Close()
	}
	c.leaving.Wait()
}

func (c *Cells) all() []*cell {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Clone(c.cells)
}

// Reseal makes guards read-only again in the cells of a workspace. A file that is replaced from outside loses its mount.
func (c *Cells) Reseal(root string, guards []string) {
	for _, each := range c.all() {
		if each.plan.Root == root && each.plan.Writes {
			_, _ = each.ask(request{Guards: guards}) // the next program's start tries again, and reports
		}
	}
}

// Serves reports whether a program listens at a port on the loopback of any cell.
func (c *Cells) Serves(port uint16) bool {
	return slices.ContainsFunc(c.all(), func(each *cell) bool { return each.serves(port) })
}

// outlast calls vacated once no process is left under a monitor, or the cells are closed.
func (c *Cells) outlast(m *monitor, vacated func()) {
	if m.vacant() {
		vacated()
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.monitors = append(slices.DeleteFunc(c.monitors, (*monitor).vacant), m)
	c.leaving.Go(func() {
		<-m.ended
		vacated()
	})
}

func (c *Cells) find(plan *Plan) (*cell, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, each := range c.cells {
		if each.fits(plan) {
			return each, nil
		}
	}
	if c.failure != nil {
		return nil, c.failure
	}
	c.cells = slices.DeleteFunc(c.cells, func(old *cell) bool {
		spent := !old.alive() || !exists(old.plan.Root)
		if spent {
			c.leaving.Go(old.close)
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
		c.failure = fmt.Errorf("%w: %w", errNoCell, err)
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
	opened := &cell{plan: plan, keeper: keeper, control: control, ended: make(chan struct{}), boxes: map[int]*Box{}}
	opened.sockets = sync.OnceValue(opened.openSockets)
	go func() {
		_ = keeper.Wait()
		close(opened.ended)
	}()
	if opened.areas, err = holdAreas(plan); err == nil {
		_, _, err = exchange(newLine(control), plan)
	}
	if err != nil {
		opened.close()
		return nil, err
	}
	return opened, nil
}

// holdAreas opens each area, so that no later folder can be given its inode.
func holdAreas(plan *Plan) (held []*os.File, _ error) {
	for _, area := range plan.Areas {
		file, err := os.OpenFile(area.Path, unix.O_PATH, 0)
		if err != nil {
			return held, err
		}
		held = append(held, file)
	}
	return held, nil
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
