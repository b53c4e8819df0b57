package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"indus/engine/contract"
	"indus/engine/workspace/file"
)

// readsContent reports whether the command might pass files through a driver.
func (c Command) readsContent() bool {
	switch c.verb() {
	case "cat-file", "pack-objects", "ls-tree", "rev-list", "rev-parse", "init", "branch":
		return false
	case "ls-files":
		return slices.Contains(c.Args, "-m") || slices.Contains(c.Args, "--modified")
	}
	return true
}

// drivers switches off the programs that the repository's own configuration
// names. The user's, such as Git LFS, stay on.
func (c Command) drivers(ctx context.Context, processes contract.Processes) []setting {
	const programs = `^(filter\..*\.(clean|smudge|process)|merge\..*\.driver)$`
	query := Command{Dir: c.Dir, Env: c.Env, Args: []string{"config", "-z", "--show-scope", "--name-only", "--get-regexp", programs}}
	listing, _ := query.start(ctx, processes, nil) // it fails when there are none

	var settings []setting
	for pair := range slices.Chunk(Fields(listing), 2) {
		if scope := pair[0]; scope == "system" || scope == "global" || len(pair) < 2 {
			continue
		}
		key := pair[1]
		if strings.HasPrefix(key, "merge.") {
			settings = append(settings, setting{key, "false"})
			continue
		}
		driver := key[:strings.LastIndexByte(key, '.')]
		settings = append(settings, setting{key, ""}, setting{driver + ".required", "false"})
	}
	return settings
}

// plainlyNamesNoFilter reports whether dir is the top of a checkout whose own configuration cannot name a filter. Every turn begins
// with a status, and asking git for the filters takes as long again. The caller must make dir's parent one of git's
// "ceilings", since git would look above dir if it found fault with this .git.
func plainlyNamesNoFilter(dir string) bool {
	const largestConfig = 1 << 20
	config, err := file.Read(filepath.Join(dir, ".git", "config"), largestConfig)
	text := strings.ToLower(string(config))
	mentions := func(word string) bool { return strings.Contains(text, word) }
	if err != nil || slices.ContainsFunc([]string{"filter", "include", "worktreeconfig"}, mentions) {
		return false
	}
	absent := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return errors.Is(err, fs.ErrNotExist)
	}
	fitsCeilings := filepath.IsAbs(dir) && dir == file.Real(dir) && !strings.ContainsRune(dir, os.PathListSeparator)
	return fitsCeilings && absent(".git/commondir") && absent("HEAD") // with either, git may take its configuration from elsewhere
}
