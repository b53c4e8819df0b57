package dsl

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// address names a top-level block. That of settings has no name.
type address struct {
	kind, name string
}

func (a address) String() string {
	if a.name == "" {
		return a.kind
	}
	return a.kind + "." + a.name
}

// body is a block: as it was declared, or as several declarations merge.
type body struct {
	kind, name string
	schema     *schema
	attributes map[string]*attribute
	blocks     []*body

	file    *file     // of the first declaration
	place   hcl.Range // its header
	extent  hcl.Range // all of it
	last    *file     // of the last declaration
	extends []string  // the blocks that it starts from, farthest first
	skill   *Skill    // of the command that carries one
	faulty  bool      // something in it was refused, so what it lacks is no news
}

func newBody(f *file, kind, name string, s *schema, place hcl.Range) *body {
	return &body{
		kind: kind, name: name, schema: s, attributes: map[string]*attribute{},
		file: f, last: f, place: place, extent: place,
	}
}

func (b *body) address() address { return address{b.kind, b.name} }

func (b *body) clone() *body {
	clone := *b
	clone.attributes = maps.Clone(b.attributes)
	clone.blocks = slices.Clone(b.blocks)
	return &clone
}

func (b *body) nested(kind string) []*body {
	var found []*body
	for _, block := range b.blocks {
		if block.kind == kind {
			found = append(found, block)
		}
	}
	return found
}

// placeOf returns where an attribute or a nested block is set.
func (b *body) placeOf(name string) (hcl.Range, bool) {
	if a := b.attributes[name]; a != nil {
		return a.place, true
	}
	if found := b.nested(name); len(found) > 0 {
		return found[0].place, true
	}
	return b.place, false
}

func (b *body) has(name string) bool {
	_, ok := b.placeOf(name)
	return ok
}

// inOrder returns the attributes as they stand in their files.
func (b *body) inOrder() []*attribute {
	return slices.SortedFunc(maps.Values(b.attributes), func(x, y *attribute) int {
		return cmp.Or(
			cmp.Compare(x.file.layer.depth, y.file.layer.depth),
			cmp.Compare(x.place.Start.Byte, y.place.Start.Byte),
			cmp.Compare(x.name, y.name),
		)
	})
}

// set adds an attribute that was not written in HCL.
func (b *body) set(name string, expr hclsyntax.Expression) {
	b.attributes[name] = newAttribute(b.file, name, b.schema.field(name), expr, b.place)
}

func (b *body) setConstant(name string, v cty.Value) {
	b.set(name, &hclsyntax.LiteralValueExpr{Val: v, SrcRange: b.place})
}

// attribute is a name and an expression, with the place that they came from.
type attribute struct {
	name  string
	field *field // nil for a local
	expr  hclsyntax.Expression
	file  *file
	place hcl.Range
	under *body // the block that it was laid over, which super reads

	uses  []hcl.Traversal
	calls []*hclsyntax.FunctionCallExpr
}

func newAttribute(f *file, name string, field *field, expr hclsyntax.Expression, place hcl.Range) *attribute {
	a := &attribute{name: name, field: field, expr: expr, file: f, place: place}
	if _, ok := a.constant(); ok {
		return a
	}
	if name, ok := expr.(*hclsyntax.ScopeTraversalExpr); ok { // most others are, and a walk costs
		a.uses = []hcl.Traversal{name.Traversal}
		return a
	}
	a.uses = hclsyntax.Variables(expr)
	visit(expr, func(call *hclsyntax.FunctionCallExpr) { a.calls = append(a.calls, call) })
	return a
}

// constant returns the value of an attribute that is a plain literal.
func (a *attribute) constant() (cty.Value, bool) {
	expr := a.expr
	if template, ok := expr.(*hclsyntax.TemplateExpr); ok && template.IsStringLiteral() {
		expr = template.Parts[0]
	}
	if literal, ok := expr.(*hclsyntax.LiteralValueExpr); ok {
		return literal.Val, true
	}
	return cty.NilVal, false
}

// isNull reports whether there is an attribute, and it is a plain null.
func (a *attribute) isNull() bool {
	if a == nil {
		return false
	}
	v, ok := a.constant()
	return ok && v.IsNull()
}

// prior returns the attribute that this one replaced, or nil.
func (a *attribute) prior() *attribute {
	if a.under == nil {
		return nil
	}
	return a.under.attributes[a.name]
}

// replaced is prior, if the attribute goes on to use it through super.
func (a *attribute) replaced() *attribute {
	if !slices.Contains(a.named("super"), a.name) {
		return nil
	}
	return a.prior()
}

// visit calls see for each node of one type in a syntax tree.
func visit[T hclsyntax.Node](tree hclsyntax.Node, see func(T)) {
	_ = hclsyntax.VisitAll(tree, func(node hclsyntax.Node) hcl.Diagnostics {
		if found, ok := node.(T); ok {
			see(found)
		}
		return nil
	})
}
