package snapshot

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"indus/engine/git"
)

// index is what the repository tracks.
type index struct {
	stamp stamp
	names []string    // covered even if an ignore file names them
	blobs map[id]bool // content that need not be copied
}

// readIndex brings the index up to date. If git cannot say, nothing is borrowed.
func (s *Store) readIndex(ctx context.Context) {
	info, err := os.Stat(filepath.Join(s.options.Workspace.GitDir, "index"))
	if err != nil {
		s.index = index{}
		return
	}
	if stampOf(info) == s.index.stamp {
		return
	}
	listing, err := git.Run(ctx, s.options.Processes, s.root, "ls-files", "--stage", "-z")
	if s.index = (index{}); err != nil {
		return
	}
	s.index = index{stamp: stampOf(info), blobs: map[id]bool{}}
	for _, line := range git.Fields(listing) {
		about, name, _ := strings.Cut(line, "\t") // mode, id and stage; then the name
		_, about, _ = strings.Cut(about, " ")
		blob, _, _ := strings.Cut(about, " ")
		if parsed, ok := parseID(blob); ok {
			s.index.blobs[parsed] = true
		}
		s.index.names = append(s.index.names, strings.Clone(name))
	}
}

// secure copies borrowed content into the store, so that a checkpoint outlives
// whatever later happens to the repository. It copies no more than its share of the quota.
func (s *Store) secure(ctx context.Context, versions []version) {
	const batchBytes = 32 << 20
	var batch strings.Builder
	var total, sent int64
	for _, v := range versions {
		if !v.hasContent() || v.Size > s.maxFile || s.renew(v.ID) || total+onDisk(v.Size) > s.quota/4 {
			continue
		}
		batch.WriteString(v.ID.String() + "\n")
		if total += onDisk(v.Size); total-sent > batchBytes {
			s.copyBlobs(ctx, batch.String())
			batch.Reset()
			sent = total
		}
	}
	if batch.Len() > 0 && s.whyNoScans() == "" {
		s.copyBlobs(ctx, batch.String())
	}
}

// copyBlobs does what it can. What is then still missing is reported as left out.
func (s *Store) copyBlobs(ctx context.Context, ids string) {
	command := git.Command{Dir: s.root, Args: []string{"cat-file", "--batch=%(objectsize)"}, Stdin: ids}
	output, _ := command.Run(ctx, s.options.Processes)
	for len(output) > 0 {
		var header []byte
		header, output, _ = bytes.Cut(output, []byte("\n"))
		if size, err := strconv.Atoi(string(header)); err == nil && size < len(output) {
			_ = s.put(idOf(output[:size]), output[:size])
			output = output[size+1:]
		}
	}
}
