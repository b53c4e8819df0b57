package dsl

import (
	"encoding/json"
	"errors"
	"math"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// NoStepLimit is "turn.steps_left" when nothing limits the steps.
const NoStepLimit = math.MaxInt32

// TurnFacts is the value of "turn". Its functions are called only for an expression that needs them.
type TurnFacts struct {
	Step        int // from 1
	StepsLeft   int // the requests that may follow this one
	BudgetUsed  float64
	Todos       []string // those that are open
	ContextUsed func() float64
	Changed     func() []string
	Checked     func() bool
	Verified    func() (bool, error) // it runs the checks that are due
}

// CallFacts is the value of "call", and one element of "reply.calls".
type CallFacts struct {
	Tool string          `json:"tool"`
	Args json.RawMessage `json:"args"`
}

// ReplyFacts is the value of "reply".
type ReplyFacts struct {
	Text  string      `json:"text"`
	Calls []CallFacts `json:"calls"`
}

// costlyFacts are the members of "turn" that may scan files or run programs, cheapest first.
var costlyFacts = [...]string{"changed", "checked", "verified"}

func turnType() cty.Type {
	return cty.Object(map[string]cty.Type{
		"step": cty.Number, "steps_left": cty.Number, "budget_used": cty.Number, "context_used": cty.Number,
		"changed": cty.List(cty.String), "checked": cty.Bool, "verified": cty.Bool, "todos": cty.List(cty.String),
	})
}

func callType() cty.Type {
	return cty.Object(map[string]cty.Type{"tool": cty.String, "args": cty.DynamicPseudoType})
}

func replyType() cty.Type {
	return cty.Object(map[string]cty.Type{"text": cty.String, "calls": cty.List(callType())})
}

// turn returns the named members of "turn", or all if none is named.
func (s Scope) turn(members []string) (cty.Value, error) {
	if s.Turn == nil {
		return cty.NilVal, errors.New("no turn is known here")
	}
	if len(members) == 0 {
		for name := range turnType().AttributeTypes() {
			members = append(members, name)
		}
	}
	facts, values := s.Turn(), make(map[string]cty.Value, len(members))
	for _, name := range members {
		if slices.Contains(s.deferred, name) {
			values[name] = cty.UnknownVal(turnType().AttributeType(name))
			continue
		}
		v, err := facts.member(name)
		if err != nil {
			return cty.NilVal, err
		}
		values[name] = v
	}
	return cty.ObjectVal(values), nil
}

func (t TurnFacts) member(name string) (cty.Value, error) {
	switch name {
	case "step":
		return cty.NumberIntVal(int64(t.Step)), nil
	case "steps_left":
		return cty.NumberIntVal(int64(t.StepsLeft)), nil
	case "budget_used":
		return cty.NumberFloatVal(t.BudgetUsed), nil
	case "context_used":
		return cty.NumberFloatVal(t.ContextUsed()), nil
	case "todos":
		return ctyList(t.Todos, ctyString), nil
	case "changed":
		return ctyList(t.Changed(), ctyString), nil
	case "checked":
		return cty.BoolVal(t.Checked()), nil
	}
	verified, err := t.Verified()
	return cty.BoolVal(verified), err
}

func (s Scope) call() (cty.Value, error) {
	if s.Call.Tool == "" {
		return cty.NilVal, errors.New("no call is known here")
	}
	return s.Call.value(), nil
}

func (c CallFacts) value() cty.Value {
	return cty.ObjectVal(map[string]cty.Value{"tool": ctyString(c.Tool), "args": orNull(c.Args)})
}

func (r ReplyFacts) value(used []string) cty.Value {
	object := partial{used, map[string]cty.Value{}}
	addMember(object, "text", r.Text, ctyString)
	addMember(object, "calls", r.Calls, func(calls []CallFacts) cty.Value {
		values := make([]cty.Value, len(calls))
		for i, call := range calls {
			values[i] = call.value()
		}
		return cty.TupleVal(values)
	})
	return cty.ObjectVal(object.members)
}

// ReadsTurn reports whether the attribute may use a member of "turn".
func (l Late) ReadsTurn(name string) bool {
	for a := l.attribute; a != nil; a = a.replaced() {
		for _, use := range a.uses {
			if used, named := member(use, 1); use.RootName() == "turn" && (!named || used == name) {
				return true
			}
		}
	}
	return false
}

// decide tries a condition without the costly facts that it reads, leaving out fewer each time. HCL gets all
// of an expression's names before it starts, so `false && turn.verified` would otherwise run the checks.
func (l Late) decide(scope Scope) (holds, decided bool) {
	if l.Set() && l.attribute.hasFalseTerm(scope) {
		return false, true
	}
	for i, name := range costlyFacts {
		if scope.Turn == nil || !l.ReadsTurn(name) {
			continue
		}
		scope.deferred = costlyFacts[i:]
		v, diags := l.attribute.eval(l.attribute.expr, scope.environment())
		if !diags.HasErrors() && v.IsKnown() && !v.IsNull() && v.Type() == cty.Bool {
			return v.True(), true
		}
	}
	return false, false
}

// hasFalseTerm tries the terms of `a && b && c` from the left, without the costly facts, and stops at one that is false.
// A stage's condition is asked at every step, and is nearly always settled by its first terms.
func (a *attribute) hasFalseTerm(scope Scope) bool {
	scope.deferred = costlyFacts[:]
	for _, expr := range conjunction(a.expr) {
		term := newAttribute(a.file, a.name, a.field, expr, a.place)
		term.under = a.under
		v, diags := term.eval(expr, scope.environment())
		if diags.HasErrors() {
			return false
		}
		if v.RawEquals(cty.False) {
			return true
		}
	}
	return false
}

// conjunction returns the terms that && joins, or nil for any other expression.
func conjunction(expr hclsyntax.Expression) []hclsyntax.Expression {
	and, ok := expr.(*hclsyntax.BinaryOpExpr)
	if !ok || and.Op != hclsyntax.OpLogicalAnd {
		return nil
	}
	if left := conjunction(and.LHS); left != nil {
		return append(left, and.RHS)
	}
	return []hclsyntax.Expression{and.LHS, and.RHS}
}
