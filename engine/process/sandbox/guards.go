package sandbox

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"indus/engine/contract"
)

// guard lists the files from which git and indus learn what to run.
func (p *Plan) guard(workspace contract.Workspace) {
	for dir := workspace.Cwd; within(workspace.Root, dir); dir = filepath.Dir(dir) {
		p.guardIn(dir, ".indus", ".indus.hcl", ".indus.local.hcl")
		if dir == workspace.Root {
			break
		}
	}
	if isRepository(workspace.CommonDir) {
		// Without its hooks folder a repository is the same, and with it there is something to protect.
		_ = os.Mkdir(filepath.Join(workspace.CommonDir, "hooks"), 0o755)
	}
	if workspace.CommonDir != "" {
		p.guardRepository(workspace.CommonDir)
		if workspace.GitDir != filepath.Join(workspace.Root, ".git") {
			p.guardIn(workspace.Root, ".git") // a file that says where the repository is
		}
	}
	for _, path := range p.Guards {
		if !exists(path) {
			p.absent = append(p.absent, path)
		}
	}
}

// guardRepository covers a git folder, with those of its worktrees and submodules.
func (p *Plan) guardRepository(dir string) {
	p.guardIn(dir, "hooks", "config", "config.worktree", "commondir")
	for _, worktree := range folders(filepath.Join(dir, "worktrees")) {
		p.guardIn(worktree, "config.worktree", "commondir")
	}
	for pending := folders(filepath.Join(dir, "modules")); len(pending) > 0; pending = pending[1:] {
		// It is known by its configuration, which no earlier program can have removed.
		if info, err := os.Lstat(filepath.Join(pending[0], "config")); err == nil && !info.IsDir() {
			p.guardRepository(pending[0])
		} else {
			pending = append(pending, folders(pending[0])...) // a submodule's name may hold slashes
		}
	}
}

func (p *Plan) guardIn(dir string, names ...string) {
	for _, name := range names {
		p.Guards = append(p.Guards, filepath.Join(dir, name))
	}
}

func isRepository(dir string) bool {
	return dir != "" && exists(filepath.Join(dir, "HEAD")) && exists(filepath.Join(dir, "objects"))
}

func folders(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var found []string
	for _, entry := range slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !entry.IsDir() }) {
		found = append(found, filepath.Join(dir, entry.Name()))
	}
	return found
}

// SetAside renames the guarded files that have appeared since the plan was made,
// and returns a note on each. Linux can only make read-only what exists, so this
// is what keeps a program from leaving new configuration behind. A nil plan has none.
func (p *Plan) SetAside() []string {
	if p == nil {
		return nil
	}
	var notes []string
	for _, path := range p.absent {
		if !exists(path) {
			continue
		}
		aside := filepath.Join(filepath.Dir(path), "refused-"+strings.TrimPrefix(filepath.Base(path), "."))
		for name, number := aside, 2; exists(aside); number++ {
			aside = fmt.Sprintf("%s.%d", name, number)
		}
		note := fmt.Sprintf("indus: a command in the sandbox may not create %s; it is now %s", path, aside)
		if err := os.Rename(path, aside); err != nil {
			note = fmt.Sprintf("indus: a command in the sandbox may not create %s, and it could not be set aside: %v", path, err)
		}
		notes = append(notes, note)
	}
	return notes
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
