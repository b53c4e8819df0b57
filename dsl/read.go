package dsl

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// reader turns a known value into a Go value. Its error completes the
// sentence "The value …", as in "must be a string, not a list".
type reader[T any] func(cty.Value) (T, error)

func mismatch(want string, got cty.Value) error {
	switch t := got.Type(); {
	case got.IsNull():
		return fmt.Errorf("must be %s, not null", want)
	case t == cty.String && got.IsKnown():
		return fmt.Errorf("must be %s, not %.40q", want, goString(got))
	case isList(t):
		return fmt.Errorf("must be %s, not a list", want)
	case isMap(t):
		return fmt.Errorf("must be %s, not an object", want)
	default:
		return fmt.Errorf("must be %s, not a %s", want, t.FriendlyName())
	}
}

func isList(t cty.Type) bool { return t.IsTupleType() || t.IsListType() || t.IsSetType() }
func isMap(t cty.Type) bool  { return t.IsObjectType() || t.IsMapType() }

func as(v cty.Value, t cty.Type, want string) (cty.Value, error) {
	converted, err := convert.Convert(v, t)
	if err != nil || converted.IsNull() {
		return cty.NilVal, mismatch(want, v)
	}
	return converted, nil
}

func readText(v cty.Value) (string, error) {
	v, err := as(v, cty.String, "a string")
	if err != nil {
		return "", err
	}
	return goString(v), nil
}

func readTrimmed(v cty.Value) (string, error) {
	s, err := readText(v)
	return strings.TrimSpace(s), err
}

// readFilled reads a string that says something.
func readFilled(v cty.Value) (string, error) {
	s, err := readText(v)
	if err == nil && strings.TrimSpace(s) == "" {
		err = errors.New("must not be empty")
	}
	return s, err
}

func readBool(v cty.Value) (bool, error) {
	v, err := as(v, cty.Bool, "true or false")
	return err == nil && v.True(), err
}

func readNumber(v cty.Value) (float64, error) {
	number, err := as(v, cty.Number, "a number")
	if err != nil {
		return 0, err
	}
	f, _ := number.AsBigFloat().Float64()
	if math.IsInf(f, 0) {
		return 0, errors.New("is too large")
	}
	return f, nil
}

func readInteger(v cty.Value) (int, error) {
	f, err := readNumber(v)
	switch {
	case err != nil:
		return 0, err
	case f != math.Trunc(f):
		return 0, errors.New("must be a whole number")
	case math.Abs(f) > math.MaxInt32:
		return 0, errors.New("is too large")
	}
	return int(f), nil
}

func atLeast[T cmp.Ordered](least T, read reader[T]) reader[T] {
	return func(v cty.Value) (T, error) {
		n, err := read(v)
		if err == nil && n < least {
			err = fmt.Errorf("must be at least %v", least)
		}
		return n, err
	}
}

func between(least, most float64) reader[float64] {
	return func(v cty.Value) (float64, error) {
		n, err := readNumber(v)
		if err == nil && (n < least || n > most) {
			err = fmt.Errorf("must be from %v to %v", least, most)
		}
		return n, err
	}
}

func readDuration(v cty.Value) (time.Duration, error) {
	s, _ := readText(v)
	d, err := time.ParseDuration(s)
	if err != nil || d < 0 {
		return 0, mismatch(`a duration such as "90s" or "5m"`, v)
	}
	return d, nil
}

func readObject(v cty.Value) (json.RawMessage, error) {
	if v.IsNull() || !isMap(v.Type()) {
		return nil, mismatch("an object", v)
	}
	return toJSON(v)
}

func oneOf[T ~string](among []T) reader[T] {
	return func(v cty.Value) (T, error) {
		s, err := readText(v)
		if err != nil || slices.Contains(among, T(s)) {
			return T(s), err
		}
		if near := nearest(s, among); near != "" {
			return "", fmt.Errorf("cannot be %q. Did you mean %q?", s, near) //nolint:staticcheck // it ends a sentence
		}
		return "", mismatch(alternatives(among, `"`), v)
	}
}

// listOf reads a list, leaving out its nulls. One value stands for a list of one.
func listOf[T any](read reader[T]) reader[[]T] {
	return func(v cty.Value) ([]T, error) {
		if isMap(v.Type()) {
			return nil, mismatch("a list", v)
		}
		list := []T{}
		for _, element := range flatten(nil, v) {
			item, err := read(element)
			if err != nil {
				return nil, err
			}
			list = append(list, item)
		}
		return list, nil
	}
}

// flatten appends the values in v to list, splicing lists and leaving out nulls.
func flatten(list []cty.Value, v cty.Value) []cty.Value {
	switch {
	case v.IsNull():
	case isList(v.Type()):
		for _, element := range v.Elements() {
			list = flatten(list, element)
		}
	default:
		list = append(list, v)
	}
	return list
}

// mapOf reads a map, leaving out its nulls.
func mapOf[T any](read reader[T]) reader[map[string]T] {
	return func(v cty.Value) (map[string]T, error) {
		if v.IsNull() || !isMap(v.Type()) {
			return nil, mismatch("a map", v)
		}
		items := map[string]T{}
		for key, element := range v.Elements() {
			if element.IsNull() {
				continue
			}
			item, err := read(element)
			if err != nil {
				return nil, fmt.Errorf("at %q %w", goString(key), err)
			}
			items[goString(key)] = item
		}
		return items, nil
	}
}
