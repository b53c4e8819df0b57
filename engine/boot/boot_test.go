package boot

import (
	"errors"
	"strings"
	"testing"

	"indus/engine"
	"indus/engine/contract"
)

func TestUpgradesRunOnceInOrderAndResumeAfterAFailure(t *testing.T) {
	dirs := engine.DirsIn(t.TempDir())
	var ran string
	step := func(name string, err error) func(contract.Dirs) error {
		return func(contract.Dirs) error {
			ran += name
			return err
		}
	}
	if err := upgrade(dirs, []func(contract.Dirs) error{step("a", nil), step("b", errors.New("full"))}); err == nil {
		t.Error("a failed step went unreported")
	}
	mended := []func(contract.Dirs) error{step("a", nil), step("b", nil)}
	if err := errors.Join(upgrade(dirs, mended), upgrade(dirs, mended)); err != nil || ran != "abb" {
		t.Errorf("the steps ran as %q, with the error %v", ran, err)
	}
	if err := upgrade(dirs, mended[:1]); err == nil || !strings.Contains(err.Error(), "newer indus") {
		t.Errorf("an older binary got %v", err)
	}
}

func TestTheTeardownRunsBackwardsAndPastAFailure(t *testing.T) {
	var steps teardown
	var stderr strings.Builder
	for _, name := range []string{"first", "second"} {
		steps.add(func() error { return errors.New(name) })
	}
	steps.run(&stderr)
	if got, want := stderr.String(), "indus: second\nindus: first\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTextReadsTheSameHoweverItWasSaved(t *testing.T) {
	for name, saved := range map[string]string{
		"clean":   "a\né\n",
		"CRLF":    "a\r\né\r\n",
		"BOM":     "\uFEFFa\né",
		"UTF-16":  "\xff\xfea\x00\r\x00\n\x00\xe9\x00",
		"padding": "a\né\n\n\n",
	} {
		if got, err := readText(strings.NewReader(saved)); got != "a\né" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for cause, saved := range map[string]string{"not text": "\x89PNG\x00", "over 8": strings.Repeat("a", maxTextBytes+1)} {
		if _, err := readText(strings.NewReader(saved)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error that says %q", err, cause)
		}
	}
}
