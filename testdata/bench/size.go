package main

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"
)

// measureSize weighs a lone binary, or all that npm installed for a command in node_modules/.bin.
func measureSize(_ context.Context, a *agent) ([]float64, error) {
	root, err := filepath.EvalSymlinks(a.path)
	if err != nil {
		return nil, err
	}
	if folder := filepath.Dir(a.path); strings.HasSuffix(folder, "/node_modules/.bin") {
		root = filepath.Dir(folder) + "/"
	} else if strings.Contains(root, "/node_modules/") {
		return nil, errors.New("it shares node_modules with other programs; install it with `npm install --prefix FOLDER`")
	}

	var bytes int64
	counted := map[uint64]bool{} // hard links count once
	err = filepath.Walk(root, func(_ string, file fs.FileInfo, err error) error {
		if err != nil || !file.Mode().IsRegular() {
			return err
		}
		if inode := file.Sys().(*syscall.Stat_t).Ino; !counted[inode] {
			counted[inode] = true
			bytes += file.Size()
		}
		return nil
	})
	return []float64{float64(bytes) / 1e6}, err
}
