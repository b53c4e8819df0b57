package keymap

import "testing"

func TestNamesAreReadInAnyCaseAndOrder(t *testing.T) {
	for name, want := range map[string]Key{"Ctrl+K": "ctrl+k", "shift+ALT+Left": "alt+shift+left", "Y": "Y", "ctrl++": "ctrl++"} {
		if got, err := Parse(name); got != want || err != nil {
			t.Errorf("%q is %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestOnlyAnActionWithAKeyHasAHint(t *testing.T) {
	keys := New(map[string][]string{"palette": {"F2", "ctrl+p"}})
	if keys.Hint(Palette, "opens") != "f2 opens" || keys.Hint(Quit, "quits") != "" {
		t.Errorf("the keys are %v", keys)
	}
}
