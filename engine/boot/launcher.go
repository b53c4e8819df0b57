package boot

import (
	"os"
	"os/signal"
	"slices"

	"indus/engine/boot/launch"
)

// mayDetach reports whether a command line has --detach, or is for a console, in which /detach can be typed.
func (k Kit) mayDetach(args []string) bool {
	isDetach := func(arg string) bool {
		name, _ := flagName(arg)
		return name == "detach"
	}
	if !slices.ContainsFunc(args, isDetach) && (!Terminal(os.Stdin) || !Terminal(os.Stdout)) {
		return false
	}
	if len(args) == 0 {
		return true
	}
	line, err := k.readCommandLine(args)
	return err == nil && line.verb == nil && !slices.ContainsFunc(line.appFlags, launch.RulesOutConsole)
}

// TakeInterrupts sends Ctrl+C to a channel, where it would otherwise end the run.
func (c *Call) TakeInterrupts(to chan<- os.Signal) {
	if c.launcher != nil {
		c.launcher.keepsInterrupts.Store(true)
	}
	signal.Reset(os.Interrupt)
	signal.Notify(to, os.Interrupt)
}
