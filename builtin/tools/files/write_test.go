package files

import (
	"os"
	"testing"
	"time"
)

func TestWriteCreatesAFileAndItsFolders(t *testing.T) {
	s := newSession(t)
	call := args{"path": "a/b.txt", "content": "one\n"}
	const diff = "--- /dev/null\n+++ b/a/b.txt\n@@ -0,0 +1 @@\n+one\n"
	if got, err := (Write{}).Preview(s.use(call)); got != diff {
		t.Errorf("the preview is %q (%v)", got, err)
	}
	s.lists("")
	if got := s.run(Write{}, call); got.Diff != diff || got.Text != "Created a/b.txt (1 line)." {
		t.Errorf("got %+v", got)
	}
	s.holds("a/b.txt", "one\n")

	s.run(Write{}, args{"path": "a/b.txt", "content": ""})
	s.holds("a/b.txt", "")
}

func TestWriteReplacesOnlyWhatWasSeen(t *testing.T) {
	s := newSession(t, "f", "one\n")
	call := args{"path": "f", "content": "mine\n"}
	s.fails(Write{}, call, "you have not read it")

	s.run(Read{}, args{"path": "f"})
	info, _ := os.Stat(s.path("f"))
	s.put("f", "two\n")
	s.must(os.Chtimes(s.path("f"), time.Time{}, info.ModTime()))
	s.fails(Write{}, call, "has changed since you read it")
	s.holds("f", "two\n")

	s.run(Read{}, args{"path": "f"})
	s.must(os.Chtimes(s.path("f"), time.Time{}, time.Now().Add(time.Hour)))
	s.run(Write{}, call)
	s.holds("f", "mine\n")
}

func TestAnEditDoesNotHideAChangeThatWasNotSeen(t *testing.T) {
	s := newSession(t, "f", "one\n")
	s.run(Read{}, args{"path": "f"})
	s.run(Edit{}, args{"path": "f", "old_text": "one", "new_text": "two"})
	s.run(Write{}, args{"path": "f", "content": "three\n"})

	s.put("f", "three\nthe user's\n")
	s.run(Edit{}, args{"path": "f", "old_text": "three", "new_text": "four"})
	s.fails(Write{}, args{"path": "f", "content": "five\n"}, "has changed since you read it")
	s.holds("f", "four\nthe user's\n")
}

func TestWriteKeepsWhatAModelCannotSee(t *testing.T) {
	s := newSession(t, "windows", "\ufeffa\r\nb\r\n", "latin", "caf\xe9\n")
	s.run(Read{}, args{"path": "windows"})
	s.run(Write{}, args{"path": "windows", "content": "a\nc\n"})
	s.holds("windows", "\ufeffa\r\nc\r\n")

	s.run(Read{}, args{"path": "latin"})
	s.fails(Write{}, args{"path": "latin", "content": "caf\ufffd!\n"}, "not UTF-8")
	s.holds("latin", "caf\xe9\n")
}
