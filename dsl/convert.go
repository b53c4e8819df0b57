package dsl

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/unicode/norm"
)

// cty normalises every string, which would turn the name of one file into the
// name of another. So outside text enters with whatever normalising would
// change written as hex, after this noncharacter, and is restored on the way out.
const shield = "\uFDD0"

// ctyString returns a value that goString turns back into the bytes of s.
func ctyString(s string) cty.Value {
	if norm.NFC.IsNormalString(s) && !strings.Contains(s, shield) {
		return cty.StringVal(s)
	}
	var out strings.Builder
	for s != "" {
		segment := s[:norm.NFC.NextBoundaryInString(s, true)]
		s = s[len(segment):]
		if norm.NFC.IsNormalString(segment) && !strings.Contains(segment, shield) {
			out.WriteString(segment)
			continue
		}
		for _, b := range []byte(segment) {
			if b < utf8.RuneSelf {
				out.WriteByte(b)
			} else {
				fmt.Fprintf(&out, "%s%02x", shield, b)
			}
		}
	}
	return cty.StringVal(out.String())
}

func goString(v cty.Value) string {
	s := v.AsString()
	if !strings.Contains(s, shield) {
		return s
	}
	parts := strings.Split(s, shield)
	for i, part := range parts[1:] {
		if b, err := hex.DecodeString(part[:min(2, len(part))]); err == nil && len(b) == 1 {
			parts[i+1] = string(b) + part[2:]
		}
	}
	return strings.Join(parts, "")
}

// ctyList returns a list that has its type even when it is empty.
func ctyList[T any](items []T, convert func(T) cty.Value) cty.Value {
	if len(items) == 0 {
		var zero T
		return cty.ListValEmpty(convert(zero).Type())
	}
	list := make([]cty.Value, len(items))
	for i, item := range items {
		list[i] = convert(item)
	}
	return cty.ListVal(list)
}

func ctyMap(items map[string]string) cty.Value {
	if len(items) == 0 {
		return cty.MapValEmpty(cty.String)
	}
	values := make(map[string]cty.Value, len(items))
	for key, item := range items {
		values[key] = ctyString(item)
	}
	return cty.MapVal(values)
}

// orNull returns the value of a JSON text, or null if it is none.
func orNull(data json.RawMessage) cty.Value {
	if v, err := fromJSON(data, nil); err == nil && len(data) > 0 {
		return v
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

// fromJSON returns the value of a JSON text, with each string passed through
// edit when that is not nil. No text at all is an empty object.
func fromJSON(data json.RawMessage, edit func(string) string) (cty.Value, error) {
	if len(data) == 0 {
		return cty.EmptyObjectVal, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var decoded any
	if err := decoder.Decode(&decoded); err != nil {
		return cty.NilVal, err
	}
	return fromDecoded(decoded, edit), nil
}

func fromDecoded(decoded any, edit func(string) string) cty.Value {
	switch v := decoded.(type) {
	case string:
		if edit != nil {
			v = edit(v)
		}
		return ctyString(v)
	case bool:
		return cty.BoolVal(v)
	case json.Number:
		if number, err := cty.ParseNumberVal(v.String()); err == nil && !hugeNumber(v.String()) {
			return number
		}
		return cty.StringVal(v.String())
	case []any:
		elements := make([]cty.Value, len(v))
		for i, element := range v {
			elements[i] = fromDecoded(element, edit)
		}
		return cty.TupleVal(elements)
	case map[string]any:
		attributes := make(map[string]cty.Value, len(v))
		for key, element := range v {
			attributes[key] = fromDecoded(element, edit)
		}
		return cty.ObjectVal(attributes)
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

// toJSON writes a known value compactly, with the keys of objects sorted.
func toJSON(v cty.Value) (json.RawMessage, error) {
	encoded := marshal(toEncodable(v))
	if encoded == nil {
		return nil, errors.New("holds a number that JSON cannot")
	}
	return encoded, nil
}

func toEncodable(v cty.Value) any {
	switch t := v.Type(); {
	case v.IsNull():
		return nil
	case t == cty.String:
		return goString(v)
	case t == cty.Bool:
		return v.True()
	case t == cty.Number:
		return json.Number(v.AsBigFloat().Text('f', -1))
	case isList(t):
		list := []any{}
		for _, element := range v.Elements() {
			list = append(list, toEncodable(element))
		}
		return list
	}
	object := map[string]any{}
	for key, element := range v.Elements() {
		object[goString(key)] = toEncodable(element)
	}
	return object
}

// marshal writes compact JSON in which <, > and & stay as they are. It returns nil for what JSON cannot hold.
func marshal[T any](v T) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(v) != nil {
		return nil
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
