package process

import (
	"errors"
	"io"
	"os/exec"
	"sync/atomic"
	"time"

	"indus/engine/contract"
	"indus/engine/process/sandbox"
)

// grace is how long a program has to tidy up, between being asked to end and being killed.
const grace = 2 * time.Second

// group is a started program, with everything that it starts in turn.
type group interface {
	// Wait returns the exit code of the program itself.
	Wait() int
	Terminate()
	Kill()
}

// spawn starts cmd, in a cell if the plan calls for one and the system has them.
func (s *Supervisor) spawn(cmd *exec.Cmd, plan *sandbox.Plan) (group, error) {
	start := (*exec.Cmd).Start
	if plan != nil {
		guest, err := s.cells.Start(plan, cmd)
		if !errors.Is(err, sandbox.ErrNoCell) {
			return guest, err
		}
		start = plan.Start
	}
	return s.watchdog.start(cmd, start)
}

// child implements contract.Child.
type child struct {
	*streams
	group    group
	timedOut atomic.Bool
	stopping atomic.Bool
	exit     contract.Exit
	done     chan struct{}
}

func (c *child) watch(timeout time.Duration) {
	if timeout > 0 {
		timer := time.AfterFunc(timeout, func() {
			c.timedOut.Store(true)
			c.Stop()
		})
		defer timer.Stop()
	}
	code := c.group.Wait()
	if c.stopping.Load() {
		c.group.Kill() // what outlasted its leader
	}
	c.exit = contract.Exit{Code: code, TimedOut: c.timedOut.Load()}
	c.finish()
	close(c.done)
}

func (c *child) Stdin() io.WriteCloser { return c.stdin }

func (c *child) Wait() contract.Exit {
	<-c.done
	return c.exit
}

func (c *child) Stop() {
	c.stopping.Store(true)
	c.group.Terminate()
	select {
	case <-c.done:
	case <-time.After(grace):
	}
	c.group.Kill()
	<-c.done
}
