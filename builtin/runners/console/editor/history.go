package editor

import "slices"

// History is what was sent before, oldest first, and a place in it.
type History struct {
	entries []string
	back    int // how many entries back the editor is; 0 is the draft
	draft   string
}

// Load puts the entries of earlier runs before those of this one.
func (h *History) Load(earlier []string) { h.entries = slices.Concat(earlier, h.entries) }

// Add records a message, once, and returns to the draft.
func (h *History) Add(text string) {
	h.entries = append(slices.DeleteFunc(h.entries, func(entry string) bool { return entry == text }), text)
	h.back = 0
}

// Newest returns the entries, newest first.
func (h *History) Newest() []string {
	entries := slices.Clone(h.entries)
	slices.Reverse(entries)
	return entries
}

// Browsing reports whether the editor shows an entry, not the draft.
func (h *History) Browsing(e *Editor) bool {
	return h.back > 0 && e.Unfolded() == h.entries[len(h.entries)-h.back]
}

// Step shows an older entry in the editor, or with a negative step a newer one and at last the draft.
func (h *History) Step(e *Editor, by int) {
	if !h.Browsing(e) {
		h.back, h.draft = 0, e.Text()
	}
	switch back := h.back + by; {
	case back == 0:
		h.back = 0
		e.Set(h.draft)
	case back > 0 && back <= len(h.entries):
		h.back = back
		e.Set(h.entries[len(h.entries)-back])
	}
}
