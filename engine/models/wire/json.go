package wire

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	fast "github.com/segmentio/encoding/json"
)

// The fast decoder has no bound on nesting, so it gets only what is too short to nest dangerously.
const fastDecodeBytes = 64 << 10

// Decode reads one event into a struct.
func Decode(data []byte, into any) error {
	var err error
	if len(data) > fastDecodeBytes {
		err = json.Unmarshal(data, into)
	} else if rest, failure := fast.Parse(data, into, fast.DontMatchCaseInsensitiveStructFields); failure != nil || len(rest) > 0 {
		err = json.Unmarshal(data, into) // for its message
	}
	if err != nil {
		return Transient("cannot read the server's event %q: %v", shorten(string(data), 120), err)
	}
	return nil
}

// Encode writes one of a format's own types as JSON.
func Encode(value any) json.RawMessage { return appendJSON(nil, value) }

func appendJSON(data []byte, value any) []byte {
	data, err := fast.Append(data, value, fast.SortMapKeys)
	if err != nil {
		panic(err) // the contract promises that arguments and schemas are valid JSON
	}
	return data
}

// Present reports whether a raw field was given a value.
func Present(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }

// String returns a raw string's value, and the text of any other value but null.
func String(raw json.RawMessage) string {
	switch {
	case !Present(raw):
		return ""
	case raw[0] != '"':
		return string(raw)
	case !slices.Contains(raw, '\\') && utf8.Valid(raw):
		return string(raw[1 : len(raw)-1])
	}
	return string(fast.Unescape(raw))
}

// Fields is a JSON object whose values stay byte for byte as they came.
type Fields map[string]json.RawMessage

// Set gives a field its value. Dots in the path make nested objects.
func (f Fields) Set(path string, value json.RawMessage) {
	if name, rest, nested := strings.Cut(path, "."); nested {
		inner := Fields{}
		inner.Set(rest, value)
		path, value = name, Encode(inner)
	}
	f[path] = value
}

// Keep keeps all but the named fields, and returns "" when there are no others.
func (f Fields) Keep(format string, except ...string) string {
	rest := maps.Clone(f)
	maps.DeleteFunc(rest, func(name string, value json.RawMessage) bool {
		return !Present(value) || slices.Contains(except, name)
	})
	if len(rest) == 0 {
		return ""
	}
	return Keep(format, Encode(rest))
}

// Keep returns a JSON object in the form of a part's Opaque. It is marked with
// its format, in case a provider's api changes under a session.
func Keep(format string, object json.RawMessage) string { return format + ":" + string(object) }

// Kept returns the JSON object that Keep put in opaque for this format, or "".
func Kept(format, opaque string) string {
	if mark, object, _ := strings.Cut(opaque, ":"); mark == format {
		return object
	}
	return ""
}

// Join adds a kept object's fields to the object at the end of data, which is not empty.
func Join(data []byte, kept string) []byte {
	if kept == "" {
		return data
	}
	data[len(data)-1] = ','
	return append(data, kept[1:]...)
}

// Merge applies a JSON merge patch: objects merge, null removes, and all else replaces.
func (f Fields) Merge(changes Fields) {
	for name, change := range changes {
		switch old, had := f[name]; {
		case !Present(change):
			delete(f, name)
		case had && change[0] == '{':
			f[name] = patched(old, change)
		default:
			f[name] = change
		}
	}
}

// patched is Merge for two objects that are encoded.
func patched(base, patch json.RawMessage) json.RawMessage {
	fields, changes := Fields{}, Fields{}
	if Decode(patch, &changes) != nil || Decode(base, &fields) != nil || fields == nil {
		return patch
	}
	fields.Merge(changes)
	return Encode(fields)
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
