package sandbox

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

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
