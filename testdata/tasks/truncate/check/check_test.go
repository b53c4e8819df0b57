package truncate

import "testing"

func TestCharactersAreCountedAndKeptWhole(t *testing.T) {
	for text, want := range map[string]string{"": "", "abcd": "abcd", "abcde": "abc…", "éééé": "éééé", "日本語の文": "日本語…"} {
		if got := To(text, 4); got != want {
			t.Errorf("To(%q, 4) = %q, want %q", text, got, want)
		}
	}
}
