package dsl

import (
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// declareFile adds the blocks and locals of a file to its layer.
func (l *loader) declareFile(f *file, tree *hclsyntax.Body) {
	for name, stray := range tree.Attributes {
		home := "a block"
		if l.kind("settings").schema().field(name) != nil {
			home = "a settings block"
		}
		l.errorf(stray.NameRange, "Attribute outside a block", "Put %s inside %s.", name, home)
	}
	for _, block := range tree.Blocks {
		switch kind := l.kind(block.Type); {
		case block.Type == "locals":
			l.declareLocals(f, block)
		case kind == nil:
			l.errorf(block.TypeRange, "Unknown kind of block", "There is no block of the kind %q.%s",
				block.Type, suggest(block.Type, append(l.kindNames(), "locals")))
		default:
			if b := l.declareBlock(f, block, kind.schema()); b != nil {
				f.layer.blocks = append(f.layer.blocks, b)
			}
		}
	}
}

func (l *loader) declareLocals(f *file, block *hclsyntax.Block) {
	l.checkLabels(block, singleForm)
	for _, inner := range block.Body.Blocks {
		l.errorf(inner.TypeRange, "Unknown block", "A locals block holds only attributes.")
	}
	if f.layer.locals == nil {
		f.layer.locals = map[string]*attribute{}
	}
	for name, written := range block.Body.Attributes {
		if first := f.layer.locals[name]; first != nil {
			l.duplicate("local."+name, first.place, written.NameRange)
			continue
		}
		f.layer.locals[name] = newAttribute(f, name, nil, written.Expr, written.SrcRange)
	}
}

// declareBlock matches a block against its schema. It returns nil if the block has no usable name.
func (l *loader) declareBlock(f *file, block *hclsyntax.Block, s *schema) *body {
	if !l.checkLabels(block, s.form) {
		return nil
	}
	b := newBody(f, block.Type, strings.Join(block.Labels, ""), s, block.DefRange())
	b.extent = block.Range()
	for _, written := range block.Body.Attributes {
		l.declareAttribute(b, written)
	}

	seen := map[address]*body{}
	for _, written := range block.Body.Blocks {
		inner := l.declareNested(b, written)
		if inner == nil {
			continue
		}
		if first := seen[inner.address()]; first != nil && inner.schema.form.merges() {
			l.duplicate(inner.address().String(), first.place, inner.place)
			continue
		}
		seen[inner.address()] = inner
		b.blocks = append(b.blocks, inner)
	}

	given := slices.DeleteFunc(slices.Clone(s.alternatives), func(name string) bool { return !b.has(name) })
	if len(given) > 1 {
		place, _ := b.placeOf(given[1])
		l.errorf(place, "Conflicting attributes", "Set either %s or %s in %s, not both.", given[0], given[1], b.address())
	}
	return b
}

func (l *loader) declareAttribute(b *body, written *hclsyntax.Attribute) {
	name := written.Name
	field := b.schema.field(name)
	if field == nil {
		field = b.schema.field(anyName)
	}
	switch {
	case field == nil:
		l.errorf(written.NameRange, "Unknown attribute", "There is no attribute %q in %s.%s",
			name, b.address(), suggest(name, b.schema.names(isAnything)))
		b.faulty = true
	case field.nest != nil:
		l.errorf(written.NameRange, "Block written as an attribute", "Write %s { … }, without the equals sign.", name)
		b.faulty = true
	default:
		b.attributes[name] = newAttribute(b.file, name, field, written.Expr, written.SrcRange)
	}
}

func (l *loader) declareNested(b *body, written *hclsyntax.Block) *body {
	name := written.Type
	switch f := b.schema.field(name); {
	case f == nil:
		l.errorf(written.TypeRange, "Unknown block", "There is no block %q in %s.%s",
			name, b.address(), suggest(name, b.schema.names(isBlock)))
	case f.nest == nil:
		l.errorf(written.TypeRange, "Attribute written as a block", "Write %s = …, with an equals sign.", name)
	default:
		return l.declareBlock(b.file, written, f.nest.schema)
	}
	b.faulty = true
	return nil
}

func (l *loader) checkLabels(block *hclsyntax.Block, form form) bool {
	switch {
	case !form.hasLabel() && len(block.Labels) > 0:
		l.errorf(block.LabelRanges[0], "Unexpected name", "Write %s { … }, without a name.", block.Type)
	case !form.hasLabel():
		return true
	case len(block.Labels) != 1:
		l.errorf(block.DefRange(), "Missing or extra name", `Give it one name: %s "NAME" { … }.`, block.Type)
	case !validName(block.Labels[0]):
		l.errorf(block.LabelRanges[0], "Invalid name", "A name cannot be empty, or hold spaces or control characters.")
	default:
		return true
	}
	return false
}

func validName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
}

func (l *loader) duplicate(what string, first, second hcl.Range) {
	l.errorf(second, "Duplicate declaration", "%s is already declared in this layer, at %s.", what, Where(first))
}
