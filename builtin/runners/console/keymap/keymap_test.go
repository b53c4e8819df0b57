package keymap

import (
	"strings"
	"testing"
)

func TestNamesAreReadInAnyCaseAndOrder(t *testing.T) {
	for name, want := range map[string]Key{"Ctrl+K": "ctrl+k", "shift+ALT+Left": "alt+shift+left", "Y": "Y", "ctrl++": "ctrl++"} {
		if got, err := Parse(name); got != want || err != nil {
			t.Errorf("%q is %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestABadNameIsReportedAndTheRestAreBound(t *testing.T) {
	keys, err := New(map[string][]string{"palette": {"control-p", "f2"}})
	if err == nil || !strings.Contains(err.Error(), `settings.keys.palette: "control-p" is not a key`) {
		t.Errorf("the error is %v", err)
	}
	if keys.Hint(Palette, "opens") != "f2 opens" || keys.Hint(Quit, "quits") != "" {
		t.Errorf("the keys are %v", keys)
	}
}
