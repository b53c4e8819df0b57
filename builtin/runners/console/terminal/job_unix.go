//go:build unix

package terminal

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

const defaultEditor = "vi"

// stopJob stops the process group, and returns once it is continued.
func stopJob() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if syscall.Kill(0, syscall.SIGTSTP) != nil {
		return
	}
	select {
	case <-continued:
	case <-time.After(time.Second): // with no shell to continue it, the kernel does not stop it
	}
}
