package dsl

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// Deck is a named set of tools.
type Deck struct {
	Block
	Tools []string // tools and MCP servers, with decks and "*" expanded; sorted
}

func (k *Deck) fields() []field {
	return []field{
		toolset("tools", &k.Tools, new(bool), "Its members. `\"*\"` is every tool, of any layer.").must(),
	}
}

// finish keeps a deck from taking the place of "*" or of a server's tool in an earlier layer's list.
func (k *Deck) finish(d *decoder) {
	if !validToolName(k.Name) || strings.HasPrefix(k.Name, "mcp__") {
		d.errorf(k.Range, "Invalid name", `A deck's name has only letters, digits, "_" and "-", and does not begin with "mcp__".`)
	}
}

// everyTool stands in a list for all tools and MCP servers.
const everyTool = "*"

// toolKinds share one namespace.
func toolKinds() []string { return []string{"tool", "deck", "mcp"} }

// toolset is an attribute that lists tools, decks and MCP servers. It gives those in effect.
func toolset(name string, to *[]string, all *bool, doc string) field {
	return toolField(name, doc, func(d *decoder, a *attribute) {
		set := d.expand(a, anyDepth)
		*to, *all = d.inEffect(set), set[everyTool]
	})
}

func toolField(name, doc string, decode func(*decoder, *attribute)) field {
	return field{name: name, doc: doc, takes: "list of tools, decks and MCP servers", refers: toolKinds(), list: true, decode: decode}
}

// expand returns the names that an attribute lists, with each deck replaced by
// its members as the layers up to depth have them.
func (c *compiler) expand(a *attribute, depth int) map[string]bool {
	set, seen := map[string]bool{}, map[string]bool{}
	var add func(a *attribute, chain []string)
	add = func(a *attribute, chain []string) {
		for _, name := range c.toolNames(a) {
			deck := c.merged(address{"deck", name}, depth)
			switch {
			case deck == nil:
				set[name] = true
			case slices.Contains(chain, name):
				c.errorf(a.place, "Cycle", "deck.%s contains itself: %s.", name, cycle(chain, name))
			case !seen[name] && c.isEnabled(deck) && deck.has("tools"):
				seen[name] = true
				add(deck.attributes["tools"], append(chain, name))
			}
		}
	}
	add(a, nil)
	return set
}

func (a *attribute) listsTools() bool {
	return a.field != nil && slices.Contains(a.field.refers, "deck")
}

// subtractsTools reports whether a list of tools may take some out of a deck, or of the list under it.
func (a *attribute) subtractsTools() bool {
	if !a.listsTools() {
		return false
	}
	if !slices.Contains(a.named("super"), a.name) {
		return slices.ContainsFunc(a.calls, func(call *hclsyntax.FunctionCallExpr) bool { return call.Name == "setsubtract" })
	}
	loops := false
	visit(a.expr, func(*hclsyntax.ForExpr) { loops = true })
	return loops || slices.ContainsFunc(a.calls, func(call *hclsyntax.FunctionCallExpr) bool { return call.Name != "concat" })
}

// openDecks gives super.tools tool by tool, since nothing can be taken out of a deck's name.
func (c *compiler) openDecks(a *attribute, tools cty.Value) cty.Value {
	if c.opening[a.expr] {
		c.errorf(a.place, "Cycle", "This list of tools contains itself.")
		return cty.DynamicVal
	}
	c.opening[a.expr] = true
	defer delete(c.opening, a.expr)
	depth := anyDepth
	if a.field.ownLayer {
		depth = max(a.file.layer.depth, 1)
	}
	list := newAttribute(a.file, a.name, a.field, &hclsyntax.LiteralValueExpr{Val: tools, SrcRange: a.place}, a.place)
	return ctyList(c.inEffect(c.expand(list, depth)), ctyString)
}

// subtractFunction is setsubtract in a list of tools, where a deck on either side stands for its members.
func (a *attribute) subtractFunction(env environment) function.Function {
	return newFunction(parameters(cty.DynamicPseudoType, "from", "these"), cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) {
		from, these := env.open(a, args[0]), env.open(a, args[1])
		if !from.IsKnown() || !these.IsKnown() {
			return cty.DynamicVal, nil
		}
		taken := these.AsValueSlice()
		return cty.TupleVal(slices.DeleteFunc(from.AsValueSlice(), func(tool cty.Value) bool { return slices.ContainsFunc(taken, tool.RawEquals) })), nil
	})
}

// toolNames evaluates and checks a list of tools.
func (c *compiler) toolNames(a *attribute) []string {
	v := c.value(a)
	if v.IsNull() {
		v = a.field.unset()
	}
	names, _ := convertValue(c, a, v, listOf(readText))
	var blocks []string
	for _, name := range names {
		switch block := c.toolBlock(name); {
		case name == everyTool:
		case block != name && strings.Contains(block, "*"):
			c.errorf(a.placeOf(name), "Unknown server", "A pattern cannot stand for servers. List each, as mcp.NAME or %q.", serverTools("NAME"))
		default:
			blocks = append(blocks, block)
		}
	}
	c.checkNames(a, blocks...)
	return names
}

// toolBlock returns the name of the block behind a tool: its server's, for mcp__SERVER__TOOL.
func (c *compiler) toolBlock(name string) string {
	if rest, ok := strings.CutPrefix(name, "mcp__"); ok && !c.exists(address{"tool", name}) {
		server, _, _ := strings.Cut(rest, "__")
		return server
	}
	return name
}

// inEffect returns the members of a set that are neither disabled nor held, sorted.
func (c *compiler) inEffect(set map[string]bool) []string {
	names := slices.Sorted(maps.Keys(set))
	if set[everyTool] {
		// A stand-in comes with the tool that it replaces, and must go when that does.
		names = slices.DeleteFunc(c.names("tool"), func(name string) bool { return !set[name] && c.standsIn(name) })
		for _, server := range c.names("mcp") {
			names = append(names, c.serverInLists(server))
		}
		slices.Sort(names)
	}
	return slices.DeleteFunc(names, func(name string) bool {
		if c.exists(address{"tool", name}) {
			return !c.live(address{"tool", name})
		}
		return !c.live(address{"mcp", c.toolBlock(name)})
	})
}

func (c *compiler) standsIn(name string) bool {
	tool := c.merged(address{"tool", name}, anyDepth)
	return tool != nil && tool.has("replaces") && !tool.attributes["replaces"].isNull()
}

// checkNamespace reports a name that is given to two of a tool, a deck and a server.
// A server may have a bundled block's name, since its author could not know of that.
func (c *compiler) checkNamespace() {
	seen := map[string]*body{}
	for _, kind := range toolKinds() {
		for _, name := range c.names(kind) {
			first, second := seen[name], c.declarations(address{kind, name})[0]
			seen[name] = second
			if first == nil || kind == "mcp" && first.file.layer.kind == Bundled {
				continue
			}
			if first.file.layer.depth > second.file.layer.depth {
				first, second = second, first
			}
			c.errorf(second.place, "Name already taken", "Tools, decks and MCP servers share their names, and %s is declared at %s.",
				first.address(), Where(first.place))
		}
	}
}
