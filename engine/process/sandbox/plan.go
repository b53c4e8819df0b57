// Package sandbox confines programs with what the operating system offers.
//
// A Plan says what a program may touch. On macOS Seatbelt enforces it. On Linux
// it is enforced in a cell, a set of namespaces under Landlock; where namespaces
// are forbidden, Landlock and seccomp enforce as much of it as they can.
package sandbox

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"indus/dsl"
	"indus/engine/contract"
)

// ErrNoCell means that this system, or this program, cannot make cells. Plan.Start still works.
var ErrNoCell = errors.New("no namespaces")

// Guest is a program in a cell, with everything that it starts in turn.
type Guest interface {
	// Wait returns the exit code of the program itself.
	Wait() int
	Terminate()
	Kill()
}

// Plan is what a confined program may touch.
type Plan struct {
	// Areas are sorted so that a folder comes before what is in it. The last that
	// holds a file decides; a file in none can be read.
	Areas   []Area
	Network bool
	Root    string // of the workspace

	// Guards are paths in writable folders that decide what runs outside the
	// sandbox later. They are read-only, and need not exist.
	Guards []string
	absent []string // the guards that did not exist when the plan was made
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
	plan := &Plan{Network: sandbox.Level == dsl.SandboxNetwork, Root: workspace.Root}

	plan.add(Writable, os.TempDir())
	if runtime.GOOS == "darwin" {
		plan.add(Writable, "/tmp")
	}
	if plan.access(resolve(dirs.Home)) == Writable && resolve(dirs.Home) != resolve(os.TempDir()) && dirs.Home != workspace.Root {
		plan.add(ReadOnly, dirs.Home) // a home in the temp folder is no scratch space
	}
	plan.add(Writable, caches(dirs.Home, plan.Network)...)
	if sandbox.Level == dsl.SandboxReadOnly {
		plan.add(ReadOnly, workspace.Root, workspace.CommonDir)
	} else {
		plan.add(Writable, workspace.Root, workspace.CommonDir)
		plan.add(Writable, sandbox.Writable...)
		plan.guard(workspace)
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

func resolve(path string) string {
	real, err := filepath.EvalSymlinks(path)
	if err != nil || !filepath.IsAbs(real) {
		return ""
	}
	return real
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
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// caches returns the folders that builds write to. A program cannot make its own
// in a read-only home, so the missing ones that it is about to need are made here.
func caches(home string, downloading bool) []string {
	if home == "" {
		return nil
	}
	located := func(variable string, usual ...string) string {
		first, _, _ := strings.Cut(os.Getenv(variable), string(filepath.ListSeparator))
		return cmp.Or(first, filepath.Join(append([]string{home}, usual...)...))
	}
	general := located("XDG_CACHE_HOME", ".cache")
	if runtime.GOOS == "darwin" {
		general = filepath.Join(home, "Library", "Caches")
	}
	modules, npm := filepath.Join(located("GOPATH", "go"), "pkg"), located("npm_config_cache", ".npm")
	cargo, gradle := located("CARGO_HOME", ".cargo"), located("GRADLE_USER_HOME", ".gradle")

	_ = os.Mkdir(general, 0o700)
	for program, dir := range map[string]string{"go": modules, "npm": npm} {
		if downloading && resolve(dir) == "" {
			if _, err := exec.LookPath(program); err == nil {
				_ = os.MkdirAll(dir, 0o755)
			}
		}
	}
	return []string{
		general, filepath.Join(home, ".cache"), os.Getenv("GOCACHE"), os.Getenv("GOMODCACHE"), modules, npm,
		filepath.Join(cargo, "registry"), filepath.Join(cargo, "git"), filepath.Join(cargo, ".package-cache"),
		filepath.Join(gradle, "caches"), filepath.Join(gradle, "daemon"), filepath.Join(gradle, "native"), filepath.Join(gradle, "wrapper"),
		filepath.Join(home, ".m2", "repository"), filepath.Join(home, ".nuget", "packages"), filepath.Join(home, ".bun", "install", "cache"),
		filepath.Join(located("XDG_DATA_HOME", ".local", "share"), "pnpm", "store"),
	}
}
