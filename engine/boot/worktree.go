package boot

import (
	"context"
	"fmt"
	"os"
	"time"

	"indus/engine/process"
	"indus/engine/worktree"
)

// makeWorktree returns the folder to work in. The teardown says where the work is, or removes a worktree that has none.
func (c Call) makeWorktree(ctx context.Context) (string, error) {
	processes := process.New(process.Options{Dirs: c.Dirs})
	c.Defer(func() error {
		processes.Close()
		return nil
	})
	name := fmt.Sprintf("%s-%d", time.Now().Format("0102-1504"), os.Getpid())
	tree, err := worktree.Create(ctx, processes, c.Dirs, c.Workspace, name)
	if err != nil {
		return "", err
	}
	c.Defer(func() error {
		report, err := tree.Finish(context.WithoutCancel(ctx))
		c.Warn("%s", report)
		return err
	})
	return tree.Workspace().Cwd, nil
}
