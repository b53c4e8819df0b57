//go:build unix

package file

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
)

// lockFor locks the file's folder, which survives a rename and leaves no litter.
func lockFor(path string) *flock.Flock {
	return flock.New(filepath.Dir(path), flock.SetFlag(os.O_RDONLY))
}

func hardLinked(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Nlink > 1 }

// inherit gives a draft the owner and mode of the file that it replaces.
func inherit(draft *os.File, old fs.FileInfo) error {
	info, err := draft.Stat()
	if err != nil {
		return err
	}
	has, wants := info.Sys().(*syscall.Stat_t), old.Sys().(*syscall.Stat_t)
	if has.Uid != wants.Uid || has.Gid != wants.Gid {
		if err := draft.Chown(int(wants.Uid), int(wants.Gid)); err != nil {
			return err
		}
	}
	if info.Mode() == old.Mode() {
		return nil
	}
	return draft.Chmod(old.Mode())
}
