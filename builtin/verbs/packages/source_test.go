package packages

import "testing"

func TestASourceIsPartedFromItsRefAndNamed(t *testing.T) {
	for arg, want := range map[string][3]string{
		"https://example.com/team/kit":            {"https://example.com/team/kit", "", "kit"},
		"https://example.com/team/kit.git@v1.2":   {"https://example.com/team/kit.git", "v1.2", "kit"},
		"https://example.com/@team/kit@release/2": {"https://example.com/@team/kit", "release/2", "kit"},
		"ssh://git@example.com/kit.git":           {"ssh://git@example.com/kit.git", "", "kit"},
		"git@example.com:kit.git":                 {"git@example.com:kit.git", "", "kit"},
		"git@example.com:team/kit@main":           {"git@example.com:team/kit", "main", "kit"},
		"../kit/.git@abc123":                      {"../kit/.git", "abc123", "kit"},
	} {
		source, ref := splitRef(arg)
		if got := [3]string{source, ref, nameOf(source)}; got != want {
			t.Errorf("%s: got %q, want %q", arg, got, want)
		}
	}
}
