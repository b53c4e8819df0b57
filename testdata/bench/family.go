package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// adoptOrphans keeps whatever an agent starts, daemons too, among our descendants.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// family is every descendant of this process. Only one agent runs at a time, so they are all its.
type family struct {
	pids     []int
	cpu      time.Duration
	resident int // bytes
	own      int // those of them that are no file's pages
}

func census() family {
	children := map[int][]int{}
	fields := map[int][]string{}
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	// number reads a field as proc_pid_stat(5) counts them.
	number := func(pid, field int) int {
		value, _ := strconv.Atoi(fields[pid][field-3])
		return value
	}
	for _, path := range paths {
		var pid int
		line, _ := os.ReadFile(path)
		if _, err := fmt.Sscan(string(line), &pid); err != nil {
			continue // it has just ended
		}
		fields[pid] = strings.Fields(string(line[bytes.LastIndexByte(line, ')')+1:]))
		children[number(pid, 4)] = append(children[number(pid, 4)], pid)
	}

	found := family{pids: children[os.Getpid()]}
	for i := 0; i < len(found.pids); i++ {
		pid := found.pids[i]
		found.pids = append(found.pids, children[pid]...)
		for field := 14; field <= 17; field++ {
			found.cpu += time.Duration(number(pid, field)) * 10 * time.Millisecond
		}
		var size, pages, ofFiles int // statm is exact, and stat's own count is not
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
		_, _ = fmt.Sscan(string(line), &size, &pages, &ofFiles)
		found.resident += pages * os.Getpagesize()
		found.own += (pages - ofFiles) * os.Getpagesize()
	}
	return found
}

// endFamily kills what an agent has left behind, and returns the CPU time of all descendants so far.
func endFamily() time.Duration {
	for pids := census().pids; len(pids) > 0; pids = census().pids {
		for _, pid := range pids { // parents come first, so each is our child when its turn comes
			_ = unix.Kill(pid, unix.SIGKILL)
			_, _ = unix.Wait4(pid, nil, 0, nil)
		}
	}
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_CHILDREN, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
