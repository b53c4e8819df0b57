package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"indus/dsl"
	"indus/engine/boot"
)

func explainValues(ctx context.Context, call *boot.Call) error {
	program, err := call.Program(ctx)
	if err != nil {
		return err
	}
	call.WarnOfConfig(program)

	subjects, named := call.Args, len(call.Args) > 0
	if !named {
		subjects = program.Kinds()
	}
	blocks := []dsl.Explanation{}
	for _, subject := range subjects {
		found, err := program.Explain(subject)
		if err != nil {
			return boot.Usage(err)
		}
		blocks = append(blocks, found...)
	}
	if !named {
		blocks = slices.DeleteFunc(blocks, func(b dsl.Explanation) bool { return b.Address != "settings" && !changed(b) })
	}

	var parts []string
	for _, block := range blocks {
		parts = append(parts, layOut(block, named && strings.Contains(subjects[0], ".")))
	}
	switch {
	case !named:
		parts = append(parts, "Blocks that are just as bundled are left out: `indus explain KIND[.NAME]` shows any.\nThe kinds are "+strings.Join(subjects, ", ")+".\n")
	case len(blocks) == 0:
		parts = append(parts, "No "+subjects[0]+" is declared.\n")
	}
	return answer(call, blocks, strings.Join(parts, "\n"))
}

// changed reports whether any layer but the bundled one has a hand in a block.
func changed(block dsl.Explanation) bool {
	return block.Layer != dsl.Bundled || slices.ContainsFunc(block.Values, func(f dsl.Fact) bool { return f.Layer != dsl.Bundled && f.Layer != "" })
}

// valueWidth is the most of a value that goes on its line.
const valueWidth = 56

// layOut writes a block as a table. In full, a value that is too long for its line follows it.
func layOut(block dsl.Explanation, full bool) string {
	type row struct{ name, value, place, rest string }
	var rows []row
	add := func(name string, fact dsl.Fact, full bool) {
		r := row{name: name, value: strings.Join(strings.Fields(fact.Value), " "), place: fact.Place}
		if fact.Held {
			r.place += " (held)"
		}
		if runes := []rune(r.value); len(runes) > valueWidth {
			r.value = string(runes[:valueWidth-1]) + "…"
			if full {
				r.value, r.rest = "", "      "+strings.ReplaceAll(fact.Value, "\n", "\n      ")+"\n"
			}
		}
		rows = append(rows, r)
	}
	for _, fact := range block.Values {
		add(fact.Name, fact, full)
		if fact.Tools != nil {
			add("  comes to", dsl.Fact{Value: strings.Join(fact.Tools, ", ")}, full)
		}
		for _, earlier := range fact.Overrode {
			add("  overrides", earlier, false)
		}
	}

	names, values := 0, 0
	for _, r := range rows {
		names, values = max(names, uniseg.StringWidth(r.name)), max(values, uniseg.StringWidth(r.value))
	}
	pad := func(s string, width int) string { return s + strings.Repeat(" ", width-uniseg.StringWidth(s)) }
	var out strings.Builder
	fmt.Fprintf(&out, "%s  (%s)\n", block.Address, strings.TrimSuffix(block.Place+", "+block.Note, ", "))
	for _, r := range rows {
		line := fmt.Sprintf("  %s  %s  %s", pad(r.name, names), pad(r.value, values), r.place)
		out.WriteString(strings.TrimRight(line, " ") + "\n" + r.rest)
	}
	return out.String()
}
