package snapshot

import (
	"fmt"
	"testing"

	"indus/engine/git/gittest"
)

// BenchmarkSnapshot times the scan that a turn's first command waits for.
func BenchmarkSnapshot(b *testing.B) {
	for _, count := range []int{100, 50_000} {
		many := files{".gitignore": "*.o\n/build/\nnode_modules\n"}
		for i := range count {
			many[fmt.Sprintf("pkg%d/dir%d/file%d.go", i/1000, i/20, i)] = fmt.Sprintln("package p //", i%500)
		}
		repo := gittest.New(b, many)
		repo.Shell("find . -name '*.go' -exec touch -t 202001010000 {} +")
		warm := newSession(repo).store
		scan := func(b *testing.B, store *Store) {
			if found, err := store.scan(b.Context(), nil, nil); err != nil || len(found.entries) < count {
				b.Fatal("the scan failed: ", err)
			}
		}

		b.Run(fmt.Sprint(count, "/cold"), func(b *testing.B) {
			for b.Loop() {
				repo.Dirs.Data = b.TempDir()
				warm = newSession(repo).store
				scan(b, warm)
			}
		})
		b.Run(fmt.Sprint(count, "/new-process"), func(b *testing.B) {
			for b.Loop() {
				scan(b, newSession(repo).store)
			}
		})
		b.Run(fmt.Sprint(count, "/warm"), func(b *testing.B) {
			for b.Loop() {
				scan(b, warm)
			}
		})
	}
}

// BenchmarkCommand times what undo adds to each command in a small repository.
func BenchmarkCommand(b *testing.B) {
	s := newSession(gittest.New(b, files{"a": "a", "dir/b": "b"}))
	for b.Loop() {
		s.before()()
	}
	_, err := s.turn.End(b.Context())
	s.Must(err)
}
