package insight

import (
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAStreamLosesItsSecretsHoweverItIsSplit(t *testing.T) {
	redactor := NewRedactor(func() []string { return []string{"open-sesame", "open-sesame-twice", "lock-and-lock"} })
	clean := map[string]string{
		"open-sesame ": "[redacted] ", "open-sesame-twice": "[redacted]", "lock-and-lock": "[redacted]",
		"open-sesame-once": "[redacted]-once", "open-": "open-", "é\n": "é\n",
	}
	rapid.Check(t, func(t *rapid.T) {
		var sent, want string
		for _, piece := range rapid.SliceOf(rapid.SampledFrom(slices.Sorted(maps.Keys(clean)))).Draw(t, "pieces") {
			sent, want = sent+piece, want+clean[piece]
		}
		var got strings.Builder
		filter := redactor.Filter(&got)
		for chunk := range slices.Chunk([]byte(sent), rapid.IntRange(1, 40).Draw(t, "size")) {
			_, _ = filter.Write(chunk)
		}
		if filter.Close(); got.String() != want {
			t.Fatalf("got %q, want %q", got.String(), want)
		}
	})
}

func TestOnlyTheStartOfASecretIsHeldBack(t *testing.T) {
	var got strings.Builder
	_, _ = io.WriteString(NewRedactor(func() []string { return []string{"open-sesame"} }).Filter(&got), "50% done, open")
	if got.String() != "50% done, " {
		t.Errorf("got %q", got.String())
	}
}
