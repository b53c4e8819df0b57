package dsl

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestPinningChangesOnlyItsBlockHoweverTheFileIsSaved(t *testing.T) {
	const (
		untidy = "# Ours.\nsettings   {\n\ttheme=\"moss\" # é\n}\n"
		pinned = "package \"kit\" {\n  source = \"../kit\"\n  ref    = \"abc\"\n  hash   = \"sum\"\n}\n"
	)
	kit := Package{Block: Block{Name: "kit"}, Source: "../kit", Ref: "abc", Hash: "sum"}
	savings := map[string]func(string) string{
		"plain": func(text string) string { return text },
		"CRLF":  func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"BOM":   func(text string) string { return "\uFEFF" + text },
		"UTF-16": func(text string) string {
			saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			return saved
		},
	}
	for _, c := range []struct {
		name, before, after string
		edit                func([]byte) ([]byte, error)
	}{
		{"added", untidy, untidy + "\n" + pinned, kit.Pin},
		{"added after an open line", strings.TrimSuffix(untidy, "\n"), untidy + "\n" + pinned, kit.Pin},
		{"on one line", "package \"kit\" { source = \"../kit\" }\n" + untidy, pinned + untidy, kit.Pin},
		{
			"with comments",
			"package \"kit\" {\n  # Why.\n  source = \"../kit\"\n  track = \"v1\"\n  ref = \"old\" # Ask first.\n} # End.\n" + untidy,
			"package \"kit\" {\n  # Why.\n  source = \"../kit\"\n  ref    = \"abc\" # Ask first.\n  hash   = \"sum\"\n} # End.\n" + untidy,
			kit.Pin,
		},
		{"removed from the end", untidy + "\n" + pinned, untidy, kit.Unpin},
		{"removed from the start", pinned + "\n" + untidy, untidy, kit.Unpin},
		{"removed from between", untidy + "\n" + pinned + "\n# More.\n", untidy + "\n# More.\n", kit.Unpin},
	} {
		for saving, save := range savings {
			got, err := c.edit([]byte(save(c.before)))
			if err != nil || string(got) != save(c.after) {
				t.Errorf("%s, %s: got %q, %v\nwant %q", c.name, saving, got, err, save(c.after))
			}
		}
	}
}

func TestPinnedTextStaysText(t *testing.T) {
	got, err := Package{Block: Block{Name: "kit"}, Source: `a"${env("KEY")}`}.Pin(nil)
	if want := "package \"kit\" {\n  source = \"a\\\"$${env(\\\"KEY\\\")}\"\n}\n"; err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}
