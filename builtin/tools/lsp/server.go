package lsp

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"sync"

	"indus/engine/process/resident"
)

// server is the language server of one project, through all its restarts.
type server struct {
	project
	keeper *resident.Keeper[*client]

	mu      sync.Mutex
	watched map[string]stamp // what the block's restart_on matched at the last use
	awaited <-chan struct{}  // the start that a review has already waited for
}

// use gives work the server to itself, once the server has been told what has changed on disk.
func (s *server) use(ctx context.Context, work func(*client) error) error {
	s.restartIfOutdated()
	c, err := s.keeper.Get(ctx)
	if err == nil {
		err = c.alone(ctx, work)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	} else if err != nil && c != nil && c.ended() {
		err = c.Wait()
		s.keeper.Drop(c, err)
	}
	if err != nil {
		return fmt.Errorf("language server %q: %w", s.block.Name, err)
	}
	return nil
}

// cold starts the server if need be, and reports whether this is the first review since that start.
func (s *server) cold() bool {
	s.restartIfOutdated()
	start := s.keeper.Start()
	s.mu.Lock()
	defer s.mu.Unlock()
	first := s.awaited != start
	s.awaited = start
	return first
}

// restartIfOutdated ends a server that would go on judging by the dependencies or the flags that it started with.
func (s *server) restartIfOutdated() {
	root := os.DirFS(s.root)
	now := map[string]stamp{}
	for _, pattern := range s.block.RestartOn {
		matches, _ := fs.Glob(root, pattern) // a malformed pattern matches nothing
		for _, name := range matches {
			if info, err := fs.Stat(root, name); err == nil {
				now[name] = stampOf(info)
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !maps.Equal(s.watched, now) {
		s.watched = now
		s.keeper.Reset()
	}
}
