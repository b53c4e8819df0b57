package sandbox

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

// TempFolders returns the folders for temporary files. Scripts name /tmp whatever TMPDIR says.
func TempFolders() []string {
	if runtime.GOOS == "windows" {
		return []string{os.TempDir()}
	}
	return []string{os.TempDir(), "/tmp"}
}

// Neighbourhood returns the folder of /tmp that holds a workspace, when the user's temp folder is
// another. What is beside the workspace there is then no more scratch space than it would be elsewhere.
func Neighbourhood(root string) string {
	shared := resolve("/tmp")
	inner, ok := strings.CutPrefix(root, shared+"/")
	name, _, deeper := strings.Cut(inner, "/")
	if folder := filepath.Join(shared, name); shared != "" && ok && deeper && !within(resolve(os.TempDir()), folder) {
		return folder
	}
	return ""
}

// cache is where a program keeps what it downloads or builds.
type cache struct {
	program string
	folders []string
}

// installed remembers, by PATH and name, whether each program was found.
var installed sync.Map

// caches returns the folders that builds write to. A program cannot make its own
// in a read-only home, so the missing ones of installed programs are made here.
func caches(home string) []string {
	if home == "" {
		return nil
	}
	located := func(variable string, usual ...string) string {
		first, _, _ := strings.Cut(os.Getenv(variable), string(filepath.ListSeparator))
		return cmp.Or(first, filepath.Join(append([]string{home}, usual...)...))
	}
	under := func(dir string, names ...string) []string {
		for i, name := range names {
			names[i] = filepath.Join(dir, name)
		}
		return names
	}
	general := located("XDG_CACHE_HOME", ".cache")
	if runtime.GOOS == "darwin" {
		general = filepath.Join(home, "Library", "Caches")
	}
	cargo := located("CARGO_HOME", ".cargo")
	folders := append(under(cargo, ".package-cache", ".package-cache-mutate", ".global-cache"), filepath.Join(home, ".cache"))

	for _, each := range []cache{
		{"", []string{general}},
		{"go", []string{os.Getenv("GOCACHE"), os.Getenv("GOMODCACHE"), filepath.Join(located("GOPATH", "go"), "pkg")}},
		{"npm", []string{located("npm_config_cache", ".npm")}},
		{"pnpm", under(located("XDG_DATA_HOME", ".local", "share"), "pnpm/store")},
		{"yarn", under(home, ".yarn/berry")},
		{"bun", under(home, ".bun/install/cache")},
		{"cargo", under(cargo, "registry", "git")},
		{"gradle", under(located("GRADLE_USER_HOME", ".gradle"), "caches", "daemon", "native", "wrapper")},
		{"mvn", under(home, ".m2/repository")},
		{"dotnet", under(home, ".nuget/packages")},
		{"ccache", []string{os.Getenv("CCACHE_DIR")}},
	} {
		folders = append(folders, each.folders...)
		if each.program == "" || isInstalled(each.program) {
			each.furnish()
		}
	}
	return folders
}

func isInstalled(program string) bool {
	key := os.Getenv("PATH") + "\x00" + program
	if found, known := installed.Load(key); known {
		return found.(bool)
	}
	_, err := exec.LookPath(program)
	installed.Store(key, err == nil)
	return err == nil
}

func (c cache) furnish() {
	for _, dir := range c.folders {
		if filepath.IsAbs(dir) && !exists(dir) {
			_ = os.MkdirAll(dir, 0o700) // a build that needs it will say so
		}
	}
}
