// Package keymap names keys and what they can do, and binds the two as settings.keys says.
package keymap

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Key is a key press, named as in settings.keys: "a", "enter", "ctrl+alt+shift+left".
type Key string

// Text returns what the key types, if anything.
func (k Key) Text() string {
	switch {
	case k == "space":
		return " "
	case utf8.RuneCountInString(string(k)) == 1:
		return string(k)
	}
	return ""
}

const named = "space enter tab esc backspace delete insert up down left right home end pgup pgdn f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12"

// Parse reads a key's name, in any case and with its modifiers in any order.
func Parse(name string) (Key, error) {
	if utf8.RuneCountInString(name) == 1 {
		return Key(name), nil
	}
	var prefix string
	base := strings.ToLower(name)
	for _, modifier := range []string{"ctrl+", "alt+", "shift+"} {
		if before, after, found := strings.Cut(base, modifier); found {
			prefix, base = prefix+modifier, before+after
		}
	}
	if utf8.RuneCountInString(base) != 1 && !slices.Contains(strings.Fields(named), base) {
		return "", fmt.Errorf("%q is not a key: use ctrl+, alt+ or shift+ before a character or one of %s", name, named)
	}
	return Key(prefix + base), nil
}

// Map holds the keys of each action. One key may serve several, where only one can apply at a time.
type Map map[Action][]Key

// New binds keys to actions. The compiler has refused any name that is no key.
func New(settings map[string][]string) Map {
	bound := Map{}
	for action, names := range settings {
		for _, name := range names {
			key, _ := Parse(name)
			bound[Action(action)] = append(bound[Action(action)], key)
		}
	}
	return bound
}

// Is reports whether the key is bound to the action.
func (m Map) Is(key Key, action Action) bool { return slices.Contains(m[action], key) }

// Which returns the first of the actions that the key is bound to, or "".
func (m Map) Which(key Key, among ...Action) Action {
	for _, action := range among {
		if m.Is(key, action) {
			return action
		}
	}
	return ""
}

// Name returns the action's first key, or "" if it has none.
func (m Map) Name(action Action) string {
	if len(m[action]) == 0 {
		return ""
	}
	return string(m[action][0])
}

// Hint says what an action's key does, as in "esc closes". It is empty when the action has no key.
func (m Map) Hint(action Action, does string) string {
	if name := m.Name(action); name != "" {
		return name + " " + does
	}
	return ""
}

// Hints joins the hints that are not empty.
func Hints(hints ...string) string {
	return strings.Join(slices.DeleteFunc(hints, func(hint string) bool { return hint == "" }), " · ")
}
