package ignore

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"indus/engine/file"
)

// Walk visits what lies below the folder root and is not ignored, in order of
// name, each folder before its entries. It follows no link but root, and passes
// over folders that it cannot read. visit may return fs.SkipDir or fs.SkipAll.
func Walk(ctx context.Context, root string, visit func(path string, entry fs.DirEntry) error) error {
	resolved, err := filepath.Abs(root)
	if err != nil {
		return err
	}
	resolved = file.Real(resolved)
	entries, err := os.ReadDir(resolved)
	if err != nil {
		return err
	}
	visitResolved := visit
	if resolved != root {
		visitResolved = func(path string, entry fs.DirEntry) error {
			return visit(filepath.Join(root, path[len(resolved):]), entry)
		}
	}
	err = walk(ctx, resolved, entries, Above(resolved), visitResolved)
	if errors.Is(err, fs.SkipAll) {
		return nil
	}
	return err
}

func walk(ctx context.Context, dir string, entries []fs.DirEntry, rules *Rules, visit func(string, fs.DirEntry) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	rules = rules.Within(dir, entries)
	for _, entry := range entries {
		path := Join(dir, entry.Name())
		if rules.Ignores(path, entry.IsDir()) {
			continue
		}
		err := visit(path, entry)
		if err == nil && entry.IsDir() {
			inner, _ := os.ReadDir(path)
			err = walk(ctx, path, inner, rules, visit)
		}
		if err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
	}
	return nil
}

// Join is filepath.Join for a clean folder and the name of one of its entries,
// without the cost of cleaning the result.
func Join(dir, name string) string {
	if os.IsPathSeparator(dir[len(dir)-1]) {
		return dir + name
	}
	return dir + string(filepath.Separator) + name
}
