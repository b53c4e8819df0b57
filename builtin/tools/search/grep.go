package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"sync"
	"sync/atomic"

	"indus/engine/contract"
	"indus/engine/file"
	"indus/engine/ignore"
)

const (
	maxMatches = 200
	maxContext = 50
	lineBytes  = 400 // of a longer line, the part round the match is shown
	batchSize  = 32  // files handed to a worker at once
)

// Grep shows the lines that match a regular expression.
type Grep struct{ underPath }

type grepArgs struct {
	Pattern    string  `json:"pattern"`
	Glob       string  `json:"glob"`
	IgnoreCase bool    `json:"ignore_case"`
	Context    float64 `json:"context"`
}

// hit is a matching line.
type hit struct {
	line int
	text string
}

// fileHits are the matching lines of one file.
type fileHits struct {
	path string
	hits []hit
}

// Run implements contract.Tool.
func (Grep) Run(ctx context.Context, use *contract.Use) (contract.Output, error) {
	args, where, err := decode[grepArgs](use)
	if err != nil {
		return contract.Output{}, err
	}
	pattern, err := compile(args.Pattern, args.IgnoreCase)
	if err != nil {
		return contract.Output{}, err
	}
	wanted, err := parseGlob(args.Glob)
	if err != nil {
		return contract.Output{}, err
	}

	var found []fileHits
	if where.info.IsDir() {
		found, err = grepTree(ctx, where, wanted, pattern, use.Caller.Visible)
	} else if use.Caller.Visible(where.root) {
		found, err = grepFile(ctx, where, pattern)
	}
	if err != nil {
		return contract.Output{}, err
	}
	return report(ctx, where, found, int(max(0, min(args.Context, maxContext)))), nil
}

func grepFile(ctx context.Context, where place, pattern *pattern) ([]fileHits, error) {
	opened, _, err := file.Open(where.root)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	hits, err := newScanner(pattern).scan(ctx, opened)
	if errors.Is(err, errBinary) {
		err = fmt.Errorf("%s is binary, or UTF-16: search it with a shell command", where.name)
	}
	return []fileHits{{where.root, hits}}, err
}

// batch is a run of files for one worker. Every batch that is handed out is
// searched, so the first matches are the same however the work was shared.
type batch struct {
	paths []string
	found []fileHits
}

func grepTree(ctx context.Context, where place, wanted glob, pattern *pattern, visible func(string) bool) ([]fileHits, error) {
	var total atomic.Int64
	var workers sync.WaitGroup
	queue := make(chan *batch, 8)
	for range min(runtime.GOMAXPROCS(0), 12) {
		workers.Go(func() {
			scanner := newScanner(pattern)
			for work := range queue {
				total.Add(work.search(ctx, scanner, visible))
			}
		})
	}

	batches := []*batch{{}}
	err := ignore.Walk(ctx, where.root, func(path string, entry fs.DirEntry) error {
		if total.Load() > maxMatches {
			return fs.SkipAll
		}
		if entry.Type().IsRegular() && wanted.selects(where, path) {
			last := batches[len(batches)-1]
			if last.paths = append(last.paths, path); len(last.paths) == batchSize {
				queue <- last
				batches = append(batches, &batch{})
			}
		}
		return nil
	})
	queue <- batches[len(batches)-1]
	close(queue)
	workers.Wait()

	var found []fileHits
	for _, work := range batches {
		found = append(found, work.found...)
	}
	return found, cmp.Or(err, ctx.Err())
}

// search passes over files that are binary or cannot be read, and counts the hits in the rest.
func (b *batch) search(ctx context.Context, scanner *scanner, visible func(string) bool) (count int64) {
	for _, path := range b.paths {
		opened, err := openQuickly(path)
		if err != nil {
			continue
		}
		hits, _ := scanner.scan(ctx, opened)
		opened.Close()
		if len(hits) > 0 && visible(path) {
			b.found = append(b.found, fileHits{path, hits})
			if count += int64(len(hits)); count > maxMatches {
				break
			}
		}
	}
	b.paths = nil
	return count
}
