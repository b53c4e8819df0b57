package dsl

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// checkRequires compares each layer's settings.requires with this version. If
// one is not met that is all that is said: the other errors would follow from it.
func (l *loader) checkRequires() {
	var unmet hcl.Diagnostics
	for _, layer := range l.layers {
		for _, b := range layer.blocks {
			a := b.attributes["requires"]
			if b.kind != "settings" || a == nil {
				continue
			}
			constant, ok := a.constant()
			if !ok {
				l.errorf(a.expr.Range(), "Invalid value", "requires is checked before all else, so it must be a plain string.")
				continue
			}
			constraint, _ := readText(constant)
			if ok, err := satisfies(l.in.Version, constraint); err != nil {
				l.report(a.invalid(err))
			} else if !ok {
				unmet = append(unmet, errorAt(a.expr.Range(), "Wrong version of indus", "This needs indus %s, and this is %s.", constraint, l.in.Version))
			}
		}
	}
	if unmet != nil {
		l.diags, l.unparsed = unmet, true
	}
}

// satisfies reports whether a version meets constraints such as ">= 0.2, < 1".
// A bare version is a least one. A build without a version meets them all.
func satisfies(version, constraints string) (bool, error) {
	have, known := parseVersion(version)
	met := true
	for constraint := range strings.SplitSeq(constraints, ",") {
		number := strings.TrimLeft(constraint, " <>=!~")
		operator := strings.TrimSpace(strings.TrimSuffix(constraint, number))
		want, ok := parseVersion(number)
		order := slices.Compare(padded(have), padded(want))
		stem := max(1, len(want)-1)
		holds, valid := map[string]bool{
			"": order >= 0, ">=": order >= 0, ">": order > 0, "<=": order <= 0, "<": order < 0, "=": order == 0, "!=": order != 0,
			"~>": order >= 0 && slices.Equal(padded(have)[:stem], padded(want)[:stem]),
		}[operator]
		if !ok || !valid {
			return false, fmt.Errorf(`must be versions such as ">= 0.2, < 1", not %q`, constraints)
		}
		met = met && holds
	}
	return met || !known, nil
}

func parseVersion(s string) ([]int, bool) {
	s = strings.TrimPrefix(strings.TrimSpace(s), "v")
	if i := strings.IndexAny(s, "-+"); i >= 0 {
		s = s[:i]
	}
	var numbers []int
	for part := range strings.SplitSeq(s, ".") {
		n, err := strconv.Atoi(part)
		if err != nil || len(numbers) == 3 {
			return nil, false
		}
		numbers = append(numbers, n)
	}
	return numbers, true
}

func padded(version []int) []int { return append(slices.Clip(version), 0, 0, 0)[:3] }
