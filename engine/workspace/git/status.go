package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"indus/engine/contract"
)

const (
	shownChanges = 20
	// With an index up to this size, about 1,500 files, git answers in the time that indus takes to start.
	smallIndex = 128 << 10
	// With one above this size, git would compete with the start and with undo's first scan, so it goes after them.
	largeIndex  = 1 << 20
	statusDelay = 700 * time.Millisecond
	statusWait  = 150 * time.Millisecond
	statusLife  = time.Second
)

// Status is one `git status`, which runs in the background. A nil one never has an answer.
type Status struct {
	workspace contract.Workspace
	began     time.Time
	deadline  time.Time // until when Text waits
	used      atomic.Bool
	done      chan struct{}
	text      string
}

// BeginStatus begins one. Outside a repository it returns nil.
func BeginStatus(ctx context.Context, processes contract.Processes, workspace contract.Workspace) *Status {
	if workspace.GitDir == "" {
		return nil
	}
	s := &Status{workspace: workspace, began: time.Now(), done: make(chan struct{})}
	var delay time.Duration
	switch index, err := os.Stat(filepath.Join(workspace.GitDir, "index")); {
	case err != nil || index.Size() <= smallIndex:
		s.deadline = s.began.Add(statusWait)
	case index.Size() > largeIndex:
		delay = statusDelay
	}
	go func() {
		defer close(s.done)
		if delay > 0 {
			select {
			case <-time.After(delay):
			case <-ctx.Done():
				return
			}
		}
		// If git fails, the model just goes untold.
		output, _ := Run(ctx, processes, workspace.Root, "status", "--porcelain", "--branch", "--untracked-files=normal", "--ignore-submodules=dirty")
		lines := strings.Split(strings.TrimSpace(strings.ToValidUTF8(string(output), "?")), "\n")
		if more := len(lines) - 1 - shownChanges; more > 0 {
			lines = append(lines[:1+shownChanges], fmt.Sprintf("(and %d more)", more))
		}
		s.text = strings.Join(lines, "\n")
	}()
	return s
}

// Claim reports whether the status is of this workspace as it is now. Only its first caller is told so.
func (s *Status) Claim(workspace contract.Workspace) bool {
	return s != nil && s.workspace == workspace && time.Since(s.began) < statusLife && !s.used.Swap(true)
}

// Text returns what git said, if it has answered. It never waits in a large repository, and only briefly in a small one.
func (s *Status) Text() (text string, known bool) {
	if s == nil {
		return "", false
	}
	if wait := time.Until(s.deadline); wait > 0 {
		select {
		case <-s.done:
		case <-time.After(wait):
		}
	}
	select {
	case <-s.done:
		return s.text, true
	default:
		return "", false
	}
}

// Wait returns once git has ended.
func (s *Status) Wait() {
	if s != nil {
		<-s.done
	}
}
