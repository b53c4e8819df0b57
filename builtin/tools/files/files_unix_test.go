//go:build unix

package files

import (
	"os"
	"syscall"
	"testing"
)

func TestAScriptStaysAScriptAndALinkALink(t *testing.T) {
	s := newSession(t, "run.sh", "one\n")
	s.must(os.Chmod(s.path("run.sh"), 0o755))
	s.must(os.Symlink("run.sh", s.path("link")))

	s.run(Edit{}, args{"path": "link", "old_text": "one", "new_text": "two"})
	s.run(Write{}, args{"path": "run.sh", "content": "three\n"})
	s.run(Patch{}, patchOf("*** Update File: link\n-three\n+four"))
	s.fails(Patch{}, patchOf("*** Delete File: link"), "is a symbolic link")
	s.holds("run.sh", "four\n")
	if target, err := os.Readlink(s.path("link")); target != "run.sh" {
		t.Errorf("the link leads to %q (%v)", target, err)
	}

	s.run(Patch{}, patchOf("*** Update File: run.sh\n*** Move to: bin/run"))
	if info, err := os.Stat(s.path("bin/run")); err != nil || info.Mode().Perm()&0o100 == 0 {
		t.Errorf("the script is %v (%v)", info, err)
	}
}

func TestPipesAndDevicesAreRefused(t *testing.T) {
	s := newSession(t)
	s.must(syscall.Mkfifo(s.path("pipe"), 0o600))
	for path, want := range map[string]string{"pipe": "is a pipe", "/dev/zero": "is a device"} {
		s.fails(Read{}, args{"path": path}, want)
		s.fails(Write{}, args{"path": path, "content": "x"}, want)
		s.fails(Edit{}, args{"path": path, "old_text": "a", "new_text": "b"}, want)
	}
}
