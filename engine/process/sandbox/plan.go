// Package sandbox confines programs with what the operating system offers.
//
// A Plan says what a program may touch. On macOS Seatbelt enforces it. On Linux
// it is enforced in a cell, a set of namespaces under Landlock; where namespaces
// are forbidden, Landlock and seccomp enforce as much of it as they can. In both, a
// monitor in indus hears of the few system calls that it must judge or explain.
package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"indus/dsl"
	"indus/engine/contract"
	"indus/engine/process/gitguard"
)

// Plan is what a confined program may touch.
type Plan struct {
	// Areas are sorted so that a folder comes before what is in it. The last that
	// holds a file decides; a file in none can be read.
	Areas   []Area
	Network bool
	Root    string // of the workspace

	// Writes is whether the workspace can be written.
	Writes bool
	// Guards are paths in writable folders that decide what git or a shell runs outside the
	// sandbox later. They are read-only, and need not exist.
	Guards []string
	// Sealed are the guards that are kept read-only without a cell too, though then no file can be made beside them.
	Sealed []Area
	// Hidden are more paths that cannot be read. Unlike Areas, they may differ between the programs of one cell.
	Hidden []string
}

// Area is a file or a folder, with links resolved.
type Area struct {
	Path   string
	Access Access
}

// Access is what a program may do in an Area.
type Access int

// The kinds of access, loosest first.
const (
	Writable Access = iota
	ReadOnly
	Hidden
)

// NewPlan works out the plan for a sandbox. It returns nil when the sandbox is
// off, or the system has none.
func NewPlan(sandbox contract.Sandbox, dirs contract.Dirs) *Plan {
	if sandbox.Level == "" || sandbox.Level == dsl.SandboxOff || !Available() {
		return nil
	}
	workspace := sandbox.Workspace
	plan := &Plan{Network: sandbox.Level == dsl.SandboxNetwork && !sandbox.Proxied, Root: workspace.Root, Writes: sandbox.Level != dsl.SandboxReadOnly}
	if !plan.Network {
		plan.Hidden = sandbox.Hidden
	}

	scratch := append(caches(dirs.Home), TempFolders()...)
	work := append([]string{workspace.Root}, sandbox.Writable...)
	if isRepository(workspace.CommonDir) {
		work = append(work, workspace.CommonDir) // a .git file could name any folder
	}
	exposed := slices.Concat(scratch, work)
	untrusted := func(path string) bool { return !exists(path) || diverted(path, exposed) }
	scratch = slices.DeleteFunc(scratch, untrusted)
	plan.add(Writable, scratch...)
	if plan.Writes {
		plan.add(Writable, slices.DeleteFunc(work, untrusted)...)
		plan.Guards = gitguard.Sealable(workspace)
		plan.sealHome(dirs.Home, scratch, sandbox.Writable)
		if isRepository(workspace.CommonDir) {
			// Without its hooks folder a repository is the same, and with it there is something to protect.
			_ = os.Mkdir(filepath.Join(workspace.CommonDir, "hooks"), 0o755)
		}
	} else {
		plan.add(ReadOnly, workspace.Root, workspace.CommonDir)
	}
	if beside := Neighbourhood(workspace.Root); !slices.Contains(exposed, beside) {
		plan.add(ReadOnly, beside)
	}
	home := resolve(dirs.Home)
	inTemp := slices.ContainsFunc(TempFolders(), func(temp string) bool { return within(resolve(temp), home) })
	if inTemp && home != resolve(os.TempDir()) && home != resolve("/tmp") && !within(workspace.Root, home) {
		plan.add(ReadOnly, home) // it is no scratch space, wherever it is
	}

	// A folder must exist to be protected, and a sign-in may fill it while a job runs.
	for _, dir := range []string{dirs.Private, dirs.Sockets, dirs.Config} {
		if dir != "" {
			_ = os.MkdirAll(dir, 0o700)
		}
	}
	plan.add(ReadOnly, dirs.System, dirs.Config, dirs.Data)
	plan.add(Hidden, dirs.Private, dirs.Sockets)
	plan.simplify()
	return plan
}

// add adds those of the paths that exist.
func (p *Plan) add(access Access, paths ...string) {
	for _, path := range paths {
		if real := resolve(path); real != "" {
			p.Areas = append(p.Areas, Area{Path: real, Access: access})
		}
	}
}

// resolve returns the real path, or "" if there is none.
func resolve(path string) string {
	if !filepath.IsAbs(path) || !exists(path) {
		return ""
	}
	real, err := filepath.EvalSymlinks(path)
	if err != nil {
		return ""
	}
	return real
}

// diverted reports whether path leads through a link in one of the exposed
// folders, where an earlier program could have put it to widen its sandbox.
func diverted(path string, exposed []string) bool {
	if real := resolve(path); real == "" || real == path {
		return false
	}
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if _, err := os.Readlink(path); err != nil {
			continue
		}
		holder := resolve(filepath.Dir(path))
		if slices.ContainsFunc(exposed, func(dir string) bool { return within(resolve(dir), holder) }) {
			return true
		}
	}
	return false
}

// simplify sorts the areas, and drops those that change nothing.
func (p *Plan) simplify() {
	areas := p.Areas
	slices.SortFunc(areas, func(a, b Area) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(b.Access, a.Access))
	})
	p.Areas = nil
	for _, area := range slices.CompactFunc(areas, func(a, b Area) bool { return a.Path == b.Path }) {
		if outer := p.access(area.Path); outer != area.Access && outer != Hidden {
			p.Areas = append(p.Areas, area)
		}
	}
}

func (p *Plan) access(path string) Access {
	for _, area := range slices.Backward(p.Areas) {
		if within(area.Path, path) {
			return area.Access
		}
	}
	return ReadOnly
}

// pinned returns the writable folders above what is protected, outermost first.
// Renaming one would take it, and whatever protects it, out of the way.
func (p *Plan) pinned() []string {
	protected := slices.Clone(p.Guards)
	for _, area := range p.Areas {
		if area.Access != Writable {
			protected = append(protected, area.Path)
		}
	}
	var dirs []string
	for _, path := range protected {
		for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if p.access(dir) == Writable {
				dirs = append(dirs, dir)
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func within(dir, path string) bool {
	return dir != "" && (path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/"))
}

func isRepository(dir string) bool {
	return dir != "" && exists(filepath.Join(dir, "HEAD")) && exists(filepath.Join(dir, "objects"))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
