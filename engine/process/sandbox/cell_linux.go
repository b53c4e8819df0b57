package sandbox

import (
	"encoding/json"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// cell is indus's side of one keeper.
type cell struct {
	plan    *Plan
	areas   []*os.File // the plan's, as they were when they were mounted
	keeper  *exec.Cmd
	control *os.File
	ended   chan struct{}
	sockets func() *socketTable

	// A start holds the mutex, so that the monitor does not meet a program before it is known.
	mutex    sync.Mutex
	boxes    map[int]*Box // by their programs' numbers in the cell
	commit   Commit       // for a daemon, which belongs to no box
	monitors []*monitor
	vacated  func() // of the last box that left other processes behind
}

func (c *cell) alive() bool {
	select {
	case <-c.ended:
		return false
	default:
		return true
	}
}

// fits reports whether the cell enforces a plan. A folder that is removed from outside loses its mount, even if it is made again.
func (c *cell) fits(plan *Plan) bool {
	replaced := func(area *os.File) bool {
		mounted, _ := area.Stat()
		now, _ := os.Lstat(area.Name())
		return !os.SameFile(mounted, now)
	}
	return c.alive() && c.plan.Root == plan.Root && c.plan.Network == plan.Network && slices.Equal(c.plan.Areas, plan.Areas) &&
		!slices.ContainsFunc(c.areas, replaced)
}

func (c *cell) close() {
	closeAll(c.areas)
	c.control.Close()
	_ = c.keeper.Process.Kill()
	<-c.ended
	c.sockets().netlink.Close()

	c.mutex.Lock()
	monitors := c.monitors
	c.mutex.Unlock()
	for _, each := range monitors {
		each.listener.Close()
		<-each.ended
	}
	c.leave(&guest{}, func() {})
}

// send hands the keeper any streams, and a line to talk over, and makes a request on that.
func (c *cell) send(wanted request, streams ...*os.File) (line, reply, []*os.File, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return line{}, reply{}, nil, err
	}
	err = sendFiles(c.control, append([]*os.File{theirs}, streams...)...)
	theirs.Close()
	talk := newLine(ours)
	var answer reply
	var files []*os.File
	if err == nil {
		answer, files, err = exchange(talk, wanted)
	}
	if err != nil {
		ours.Close()
	}
	return talk, answer, files, err
}

// ask makes a request that starts no program.
func (c *cell) ask(wanted request) ([]*os.File, error) {
	talk, _, files, err := c.send(wanted)
	talk.Close()
	return files, err
}

func (c *cell) listen(address string) (net.Listener, error) {
	files, err := c.ask(request{Open: openListener, Address: address})
	if err != nil {
		return nil, err
	}
	defer closeAll(files)
	return net.FileListener(files[0])
}

func (c *cell) openSockets() *socketTable {
	files, err := c.ask(request{Open: openSockets})
	if err != nil {
		return &socketTable{}
	}
	return &socketTable{netlink: files[0]}
}

// serves reports whether a program listens at a port on the cell's own loopback.
func (c *cell) serves(port uint16) bool {
	listens := func(address netip.Addr) bool { return listenerAt(c.sockets(), netip.AddrPortFrom(address, port)) != 0 }
	return !c.plan.Network && (listens(loopbackFor(netip.IPv4Unspecified())) || listens(netip.IPv6Loopback()))
}

func (c *cell) start(box *Box, cmd *exec.Cmd) error {
	wanted, err := newRequest(cmd, box.plan)
	if err != nil {
		return err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	talk, answer, listeners, err := c.send(wanted, cmd.Stdin.(*os.File), cmd.Stdout.(*os.File), cmd.Stderr.(*os.File))
	if err != nil {
		return err
	}
	box.guest = &guest{line: talk, leader: answer.Leader, gone: make(chan struct{})}
	c.boxes[answer.Leader], c.commit = box, box.commit
	for _, listener := range listeners {
		m := newMonitor(listener)
		c.monitors = append(c.monitors, m)
		go m.serve(c.handle)
	}
	return nil
}

// handle passes a call to the box of its program, or of the nearest ancestor that has one.
func (c *cell) handle(call *call) {
	if call.number != unix.SYS_CONNECT && settingsReplacedBy(call) == "" {
		return // most renames, which should cost little
	}
	c.mutex.Lock()
	var box *Box
	for thread := int(call.thread); box == nil && thread > 1 && thread != c.keeper.Process.Pid; {
		status := statusOf(thread)
		box, thread = c.boxes[status.session], status.parent
	}
	commit := c.commit
	c.mutex.Unlock()
	switch {
	case box != nil:
		box.handle(call)
	case call.number != unix.SYS_CONNECT:
		(&Box{commit: commit}).handle(call)
	}
}

// leave forgets a guest. While the cell has other processes, any of them may be a daemon
// of that guest's. One box is then left waiting on behalf of all, until a guest leaves the cell empty.
func (c *cell) leave(g *guest, vacated func()) {
	c.mutex.Lock()
	delete(c.boxes, g.leader)
	waiting := c.vacated
	c.vacated = nil
	if g.others && c.alive() {
		c.vacated, vacated = vacated, nil
	}
	c.mutex.Unlock()
	for _, done := range []func(){waiting, vacated} {
		if done != nil {
			done()
		}
	}
}

// guest implements Guest over its line to the keeper.
type guest struct {
	line   line
	leader int
	gone   chan struct{}
	others bool // the cell had processes when the group had gone
}

func (g *guest) Wait() int {
	ended := reply{Code: -1}
	finish := func(last reply) {
		g.others = last.Others
		g.line.Close()
		close(g.gone)
	}
	if g.line.replies.Decode(&ended) != nil || !ended.Lingers {
		finish(ended)
		return ended.Code
	}
	// The line stays open for signals until the keeper sees the group empty.
	go func() {
		var last reply
		_ = g.line.replies.Decode(&last)
		finish(last)
	}()
	return ended.Code
}

func (g *guest) Gone() <-chan struct{} { return g.gone }

func (g *guest) Terminate() { _ = json.NewEncoder(g.line).Encode(unix.SIGTERM) }
func (g *guest) Kill()      { _ = json.NewEncoder(g.line).Encode(unix.SIGKILL) }
