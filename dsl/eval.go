package dsl

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// environment is what an evaluation gets from outside the configuration.
type environment struct {
	// late returns the value of a late name, of which these members are used; with none, all may be.
	late func(root string, members []string) (cty.Value, error)
	// dry makes env() unknown, for a check of what may run elsewhere.
	dry bool
	// lenient makes a file that cannot be read unknown.
	lenient bool
	// open, when it is set, replaces the decks in the list under an attribute with their tools.
	open func(a *attribute, tools cty.Value) cty.Value
	// server, when it is set, gives what stands for an MCP server in a list of tools.
	server func(name string) string
	// note, when it is set, is told of each path that a function is given.
	note func(function, path string)
}

// value evaluates an attribute that is not late. It is unknown after an error.
func (c *compiler) value(a *attribute) cty.Value {
	if v, ok := a.constant(); ok {
		return v
	}
	if !c.checkUses(a) {
		return cty.DynamicVal
	}
	v, diags := a.eval(a.expr, environment{open: c.openDecks, server: c.serverInLists})
	c.report(diags...)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return v
}

// eval evaluates the attribute's expression, or a part of it, within the limits.
func (a *attribute) eval(expr hclsyntax.Expression, env environment) (cty.Value, hcl.Diagnostics) {
	if v, ok := a.constant(); ok {
		return v, nil
	}
	context, diags := a.context(env)
	if diags.HasErrors() {
		return cty.DynamicVal, diags
	}
	if a.file.layer.kind == Bundled {
		return expr.Value(context)
	}
	return evalMetered(expr, context)
}

// context holds just the names and functions that the attribute uses.
func (a *attribute) context(env environment) (*hcl.EvalContext, hcl.Diagnostics) {
	context := &hcl.EvalContext{Variables: map[string]cty.Value{}, Functions: map[string]function.Function{}}
	for _, call := range a.calls {
		if f, ok := a.file.function(call.Name, env); ok {
			context.Functions[call.Name] = f
		}
		if call.Name == "setsubtract" && env.open != nil && a.listsTools() {
			context.Functions[call.Name] = a.subtractFunction(env)
		}
	}
	for _, use := range a.uses {
		root := use.RootName()
		if _, done := context.Variables[root]; done {
			continue
		}
		v, diags := a.variable(use, env)
		if diags.HasErrors() {
			return nil, diags
		}
		context.Variables[root] = v
	}
	return context, nil
}

func (a *attribute) variable(use hcl.Traversal, env environment) (cty.Value, hcl.Diagnostics) {
	root := use.RootName()
	names := a.named(root)
	if nameSetOf(root) != 0 && env.late != nil {
		if nameSetOf(root)&(seesWorkspace|seesSession|seesTurn|seesReply) != 0 && a.usesWhole(root) {
			names = nil
		}
		v, err := env.late(root, names)
		if err != nil {
			return cty.NilVal, hcl.Diagnostics{errorAt(use.SourceRange(), "Cannot get "+root, "%s", sentence(err.Error()))}
		}
		return v, nil
	}

	members := make(map[string]cty.Value, len(names))
	for _, name := range names {
		switch root {
		case "local":
			members[name] = cty.DynamicVal
			if v, ok := a.file.layer.values[name]; ok {
				members[name] = v
			}
		case "super":
			v, diags := a.super(name, env)
			if diags.HasErrors() {
				return cty.NilVal, diags
			}
			if env.open != nil && name == a.name && a.subtractsTools() {
				v = env.open(a, v)
			}
			members[name] = v
		case "mcp":
			members[name] = cty.StringVal(name)
			if env.server != nil && (a.field == nil || a.listsTools()) { // a local may end up in a list
				members[name] = cty.StringVal(env.server(name))
			}
		default: // a reference evaluates to the name
			members[name] = cty.StringVal(name)
		}
	}
	return cty.ObjectVal(members), nil
}

func (a *attribute) super(name string, env environment) (cty.Value, hcl.Diagnostics) {
	if a.under == nil || a.under.schema.field(name) == nil && name != a.name {
		return cty.DynamicVal, nil // checkUses reports it
	}
	if earlier := a.under.attributes[name]; earlier != nil {
		return earlier.eval(earlier.expr, env)
	}
	if name == a.name {
		return a.field.unset(), nil
	}
	return a.under.schema.field(name).unset(), nil
}

// named returns the members of root that the attribute uses, each once.
func (a *attribute) named(root string) []string {
	var names []string
	for _, use := range a.uses {
		if name, ok := member(use, 1); ok && use.RootName() == root {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// usesWhole reports whether the attribute uses root itself, and not only members of it that it names.
func (a *attribute) usesWhole(root string) bool {
	return slices.ContainsFunc(a.uses, func(use hcl.Traversal) bool {
		_, named := member(use, 1)
		return use.RootName() == root && !named
	})
}

// member returns the name at one step of a traversal, written as .name or as ["name"].
func member(use hcl.Traversal, i int) (string, bool) {
	if i >= len(use) {
		return "", false
	}
	switch step := use[i].(type) {
	case hcl.TraverseAttr:
		return step.Name, true
	case hcl.TraverseIndex:
		if step.Key.Type() == cty.String && !step.Key.IsNull() {
			return step.Key.AsString(), true
		}
	}
	return "", false
}

// reference returns KIND.NAME if the attribute is written as just that.
func (a *attribute) reference() (address, bool) {
	if written, ok := a.expr.(*hclsyntax.ScopeTraversalExpr); ok && len(written.Traversal) == 2 {
		name, ok := member(written.Traversal, 1)
		return address{written.Traversal.RootName(), name}, ok
	}
	return address{}, false
}
