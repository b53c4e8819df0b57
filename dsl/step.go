package dsl

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Step is a piece of a workflow: a Prompt for an Agent, or a program.
type Step struct {
	Block
	Agent    string // empty means that of the settings
	Prompt   Late
	Exec     Exec
	When     Late // evaluated for each run
	ForEach  Late
	Needs    []string // the steps that it refers to or comes after; sorted
	Worktree bool     // it works on a branch of its own
	Approve  bool     // a person must agree before it starts
	Output   cty.Type // what its answer must fit; see Typed
}

// StepResult is the value of "step.NAME". That of a step which was skipped is the zero value.
type StepResult struct {
	Text   string          `json:"text"`
	Output json.RawMessage `json:"output,omitempty"` // as ParseOutput returns it
	Diff   string          `json:"diff"`
	OK     bool            `json:"ok"`

	// Each holds the results of a step with for_each, by key, in place of the
	// fields above. It must not be nil for such a step, even if it had no items.
	Each map[string]StepResult `json:"each,omitzero"`
}

// Each is the value of "each": one item of a for_each.
type Each struct {
	Key   string
	Value json.RawMessage
}

func (s *Step) fields() []field {
	const sees = inSession | seesParam | seesStep
	return slices.Concat([]field{
		reference("agent", &s.Agent, "agent", "Who answers the prompt: by default the agent of the settings."),
		late("prompt", &s.Prompt, aString(), sees|seesEach, "What the agent is asked.").alone(),
	}, s.Exec.fields(sees|seesEach), []field{
		late("when", &s.When, aBool(), sees|seesEach, "It runs only when this holds."),
		late("for_each", &s.ForEach, aCollection(), sees, "It runs once for each item, with `each.key` and `each.value`."),
		{name: "after", takes: "list of steps", list: true, doc: "Steps to wait for, besides those that it refers to.", decode: s.decodeAfter},
		boolean("worktree", &s.Worktree, "It works on a branch of its own, and leaves the checkout alone."),
		boolean("approve", &s.Approve, "A person must agree before it starts."),
		typeField("output", &s.Output, "A type that its answer must fit, as JSON."),
	})
}

// decodeAfter reads step.NAME as the name, as it would any other reference.
func (s *Step) decodeAfter(d *decoder, a *attribute) {
	v, diags := a.eval(a.expr, environment{late: func(root string, members []string) (cty.Value, error) {
		if root != "step" {
			return cty.NilVal, errors.New("after is not late, and lists steps")
		}
		names := map[string]string{}
		for _, name := range members {
			names[name] = name
		}
		return ctyMap(names), nil
	}})
	if d.report(diags...); diags.HasErrors() {
		return
	}
	s.Needs, _ = convertValue(d.compiler, a, v, listOf(readText))
	if d.dormant {
		return
	}
	var steps []string
	for _, b := range d.parent.body.nested("step") {
		steps = append(steps, b.name)
		if !d.isEnabled(b) {
			s.Needs = slices.DeleteFunc(s.Needs, func(name string) bool { return name == b.name })
		}
	}
	for _, name := range s.Needs {
		if !slices.Contains(steps, name) {
			d.errorf(a.placeOf(name), "Unknown step", "There is no step %q.%s", name, suggestOrList(name, steps))
		}
	}
}

func (s *Step) finish(d *decoder) {
	s.Exec.require(d)
	if s.Agent != "" && s.Exec.Set() {
		d.errorf(d.at("agent"), "Agent without a prompt", "A step that runs a program has no agent.")
	}
	for _, a := range d.body.inOrder() {
		for ; a != nil && a.field.late != nil; a = a.replaced() {
			s.Needs = append(s.Needs, a.named("step")...)
			s.checkUses(d, a)
		}
	}
	slices.Sort(s.Needs)
	s.Needs = slices.Compact(s.Needs)
	d.define("each", cty.Object(map[string]cty.Type{"key": cty.String, "value": cty.DynamicPseudoType}))
}

func (s *Step) checkUses(d *decoder, a *attribute) {
	for _, use := range a.uses {
		switch _, named := member(use, 1); {
		case use.RootName() == "step" && !named:
			d.errorf(use.SourceRange(), "Incomplete reference", "Write step.NAME: the order of the steps comes from their references.")
		case use.RootName() == "each" && !s.ForEach.Set():
			d.errorf(use.SourceRange(), "Not known here", "Only a step with for_each has each.")
		}
	}
}

func (s *Step) resultType() cty.Type {
	types := map[string]cty.Type{"text": cty.String, "diff": cty.String, "ok": cty.Bool}
	if s.Typed() {
		types["output"] = s.Output.WithoutOptionalAttributesDeep()
	}
	if s.ForEach.Set() {
		return cty.Map(cty.Object(types))
	}
	return cty.Object(types)
}

// Items returns the runs of the step: one, with no key, unless it has for_each.
// The keys of a map are its own; those of a list of strings are the strings,
// each once; those of any other list count from "0".
func (s *Step) Items(scope Scope) ([]Each, error) {
	if !s.ForEach.Set() {
		return []Each{{}}, nil
	}
	return readLate(s.ForEach, scope.environment(), nil, readItems)
}

func readItems(v cty.Value) ([]Each, error) {
	if err := aCollection().check(v); err != nil {
		return nil, err
	}
	allStrings := !slices.ContainsFunc(v.AsValueSlice(), func(item cty.Value) bool { return item.IsNull() || item.Type() != cty.String })
	var items []Each
	seen := map[string]bool{}
	for key, item := range v.Elements() {
		each := Each{Key: strconv.Itoa(len(items))}
		if isMap(v.Type()) {
			each.Key = goString(key)
		} else if allStrings {
			each.Key = goString(item)
		}
		var err error
		if each.Value, err = toJSON(item); err != nil {
			return nil, err
		}
		if !seen[each.Key] {
			items, seen[each.Key] = append(items, each), true
		}
	}
	return items, nil
}

// Typed reports whether the step declares an output.
func (s *Step) Typed() bool { return s.Output != cty.NilType }

// OutputSchema returns the JSON Schema of the step's output, or nil if it declares none.
func (s *Step) OutputSchema() json.RawMessage {
	if !s.Typed() {
		return nil
	}
	return marshal(schemaOf(s.Output))
}

// ParseOutput returns the JSON in an answer, checked against the step's output
// type. The JSON may be all of the answer, or its last fenced block. The error
// is written for the model, to ask again with. Without a type it returns nil.
func (s *Step) ParseOutput(answer string) (json.RawMessage, error) {
	if !s.Typed() {
		return nil, nil
	}
	text := strings.TrimSpace(answer)
	if fenced := strings.Split("\n"+text, "\n```"); !json.Valid([]byte(text)) && len(fenced) >= 3 {
		_, block, _ := strings.Cut(fenced[len(fenced)-2], "\n")
		text = strings.TrimSpace(block)
	}
	switch {
	case s.Output == cty.String && (!strings.HasPrefix(text, `"`) || !json.Valid([]byte(text))):
		return marshal(strings.TrimSpace(answer)), nil
	case !json.Valid([]byte(text)):
		return nil, errors.New("the answer is not one whole JSON value")
	}
	return conform(json.RawMessage(text), s.Output, "output")
}

func (r StepResult) value() cty.Value {
	if r.Each != nil {
		results := map[string]cty.Value{}
		for key, result := range r.Each {
			results[key] = result.value()
		}
		return cty.ObjectVal(results)
	}
	return cty.ObjectVal(map[string]cty.Value{
		"text": ctyString(r.Text), "output": orNull(r.Output), "diff": ctyString(r.Diff), "ok": cty.BoolVal(r.OK),
	})
}

func (s Scope) steps(names []string) (cty.Value, error) {
	results := map[string]cty.Value{}
	for _, name := range names {
		result, ok := s.Steps[name]
		if !ok {
			return cty.NilVal, errors.New("the step " + name + " has not finished")
		}
		results[name] = result.value()
	}
	return cty.ObjectVal(results), nil
}
