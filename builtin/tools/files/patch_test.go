package files

import (
	"slices"
	"strings"
	"testing"
)

func patchOf(body string) args {
	return args{"patch": "*** Begin Patch\n" + body + "\n*** End Patch\n"}
}

func TestPatchAddsUpdatesMovesAndDeletes(t *testing.T) {
	s := newSession(t, "kept", "a\nb\n", "moved", "m\n", "gone", "g\n")
	call := patchOf(`*** Add File: new
+one
+
+two
*** Update File: kept
@@
 a
-b
+c

*** Update File: moved
*** Move to: there
-m
+n
*** Delete File: gone`)

	reach, err := Patch{}.Reach(s.use(call))
	if want := []string{s.path("new"), s.path("kept"), s.path("moved"), s.path("there"), s.path("gone")}; !slices.Equal(reach.Paths, want) {
		t.Errorf("it reaches %v (%v)", reach.Paths, err)
	}
	shown, err := Patch{}.Preview(s.use(call))
	s.must(err)
	s.lists("gone kept moved")

	got := s.run(Patch{}, call)
	s.lists("kept new there")
	s.holds("new", "one\n\ntwo\n")
	s.holds("kept", "a\nc\n")
	s.holds("there", "n\n")
	if got.Text != "Added new\nUpdated kept\nMoved moved to there\nDeleted gone" || got.Diff != shown || !strings.Contains(shown, "--- a/gone\n+++ /dev/null\n") {
		t.Errorf("got %+v", got)
	}
}

func TestHunksFindTheirPlace(t *testing.T) {
	const twins = "func a() {\n\treturn\n}\nfunc b() {\n\treturn\n}\n"
	for name, test := range map[string]struct{ file, hunks, want string }{
		"by an anchor":          {twins, "@@ func b() {\n-\treturn\n+\tb", "func a() {\n\treturn\n}\nfunc b() {\n\tb\n}\n"},
		"by a part of a line":   {twins, "@@ func b\n-\treturn\n+\tb", "func a() {\n\treturn\n}\nfunc b() {\n\tb\n}\n"},
		"quoting the anchor":    {twins, "@@ func b() {\n func b() {\n+\tb", "func a() {\n\treturn\n}\nfunc b() {\n\tb\n\treturn\n}\n"},
		"by nested anchors":     {"A\nf\nx\nB\nf\nx\n", "@@ B\n@@ f\n-x\n+y", "A\nf\nx\nB\nf\ny\n"},
		"one anchor twice":      {"f\nx\ny\n", "@@ f\n-x\n+1\n@@ f\n-y\n+2", "f\n1\n2\n"},
		"in order":              {"x\nm\nx\n", "-x\n+1\n@@\n-x\n+2", "1\nm\n2\n"},
		"sharing context":       {"a\nm\nb\n", "-a\n+1\n m\n@@\n m\n-b\n+2", "1\nm\n2\n"},
		"at the end":            {"x\nx\n", "-x\n+y\n*** End of File", "x\ny\n"},
		"only whole lines":      {"ax\nx\n", "-x\n+y", "ax\ny\n"},
		"adding after a line":   {"a\r\nb\r\n", "@@ a\n+x", "a\r\nx\r\nb\r\n"},
		"adding at the end":     {"a", "+x", "a\nx"},
		"adding to nothing":     {"", "+x", "x\n"},
		"unified line numbers":  {"a\nb\n", "@@ -1,2 +1,2 @@\n a\n-b\n+c", "a\nc\n"},
		"a bare empty line":     {"a\n\nb\n", " a\n\n-b\n+c", "a\n\nc\n"},
		"CRLF, BOM, no newline": {"\ufeffa\r\nb", "-a\n+x\n-b\n+y", "\ufeffx\r\ny"},
		"a stray CR at the end": {"a\nb\r", "-a\n+x", "x\nb\r"},
		"spaces for tabs":       {twins, " func b() {\n-    return\n+    b", "func a() {\n\treturn\n}\nfunc b() {\n\tb\n}\n"},
		"one file twice":        {"a\n", "-a\n+b\n*** Update File: f\n-b\n+c", "c\n"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t, "f", test.file)
			s.run(Patch{}, patchOf("*** Update File: f\n"+test.hunks))
			s.holds("f", test.want)
		})
	}
}

func TestAPatchMayComeWrappedOrWithCRLF(t *testing.T) {
	s := newSession(t, "f", "old\n")
	s.run(Patch{}, args{"patch": "apply_patch <<'EOF'\r\n*** Begin Patch\r\n*** Delete File: f\r\n*** Add File: f\r\n+new\r\n*** End Patch\r\nEOF"})
	s.holds("f", "new\n")
}

func TestAPatchThatFailsChangesNothing(t *testing.T) {
	const sound = "*** Update File: a\n-one\n+two\n*** Delete File: b\n*** Add File: c\n+new\n"
	for ending, want := range map[string]string{
		"*** Update File: d\n-x\n-y\n+1\n@@\n-missing\n+2": "d: hunk 2 of 2: its lines were not found",
		"*** Update File: d\n-x\n+1":                       "match 2 places, at lines 1, 3",
		"*** Update File: d\n-z\n+1\n@@\n-y\n+2":           "in the order of the file",
		"*** Update File: d\n@@ nowhere\n+1":               "its @@ line was not found",
		"*** Update File: d\nx":                            `line 9 of the patch, "x"`,
		"*** Update File: d":                               "no hunk",
		"*** Update File: d\n*** Move to: a":               "which exists",
		"*** Update File: b\n+x":                           "deleted or moved earlier",
		"*** Delete File: missing":                         "does not exist",
		"*** Add File: d\n+x":                              "you have not read it",
		"*** Add File: e\nx":                               `starts with "+"`,
		"*** End Patch\n*** Delete File: d":                "goes on after",
		"*** Add File: c/inside\n+x":                       "no file was changed", // it fails only as it is written
	} {
		s := newSession(t, "a", "one\n", "b", "b\n", "d", "x\ny\nx\nz\n")
		s.fails(Patch{}, patchOf(sound+ending), want)
		s.lists("a b d")
		s.holds("a", "one\n")
		s.holds("b", "b\n")
	}
	newSession(t).fails(Patch{}, args{"patch": "*** Begin Patch\n*** Add File: f\n+cut"}, "cut off")
	newSession(t).fails(Patch{}, args{"patch": "--- a/f\n+++ b/f\n"}, "starts with the line")
}

func FuzzPatch(f *testing.F) {
	f.Add("a\r\n\tb\nc", "@@ a\n-    b\n+    x\n c\n@@\n+d\n*** End of File")
	f.Fuzz(func(t *testing.T, content, hunks string) {
		sections, err := parsePatch(patchOf("*** Update File: f\n" + hunks)["patch"].(string))
		if err != nil {
			return
		}
		got, err := applyHunks(content, sections[0].hunks)
		if err == nil && len(sections[0].hunks) == 0 && got != content {
			t.Errorf("no hunks turned %q into %q", content, got)
		}
	})
}
