package dsl

import "github.com/hashicorp/hcl/v2"

// Late is an attribute that is evaluated when it is used. The zero value is unset.
type Late struct {
	expr hcl.Expression
}

// Set reports whether the attribute was given.
func (l Late) Set() bool { return l.expr != nil }
