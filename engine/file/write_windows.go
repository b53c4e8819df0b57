package file

import (
	"io/fs"
	"os"

	"github.com/gofrs/flock"
)

func lockFor(path string) *flock.Flock { return flock.New(path + ".lock") }

func hardLinked(fs.FileInfo) bool { return false }

func inherit(*os.File, fs.FileInfo) error { return nil }
