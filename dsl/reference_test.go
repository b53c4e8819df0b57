package dsl

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

const referencePath = "../docs/reference.md"

func TestTheReferenceMatchesTheSchemas(t *testing.T) {
	generated := referencePage(t)
	if os.Getenv("UPDATE") != "" {
		write(t, referencePath, generated)
	}
	if saved, _ := (mount{}).read(referencePath); string(saved) != generated {
		t.Error("docs/reference.md is out of date: run UPDATE=1 go test ./dsl")
	}
}

func referencePage(t *testing.T) string {
	var out strings.Builder
	out.WriteString("# Reference\n\n<!-- Generated from the schemas in dsl/ by UPDATE=1 go test ./dsl -->\n\n")
	out.WriteString("Every block and attribute. [The language](language.md) says how they merge and when they are evaluated.\n\n")
	all := kinds(new(Program))
	var links []string
	for _, k := range all {
		links = append(links, fmt.Sprintf("[%s](#%[1]s)", k.name))
	}
	fmt.Fprintf(&out, "%s\n\n## Every block\n\n", strings.Join(links, " · "))
	out.WriteString("Each named block takes these. A nested one takes only the first two, and `settings` only the first and the last.\n")
	common := append(fieldsOf(new(Deck))[:1], mergeFields(labelledForm, true)...)
	writeTable(t, &out, common)

	for _, k := range all {
		fmt.Fprintf(&out, "\n## %s\n\n%s\n", k.name, k.doc)
		writeBlock(t, &out, k.name, k.schema(), common)
	}

	out.WriteString("\n## Late names\n\n| Name | Holds |\n| --- | --- |\n")
	for _, name := range lateNames {
		if holds := describeType(lateType(name, nil)); holds != "" {
			fmt.Fprintf(&out, "| `%s` | %s |\n", name, holds)
		}
	}
	fmt.Fprintf(&out, "\n## Functions\n\n`%s`\n", strings.Join(functionNames(), "`, `"))
	return out.String()
}

func writeBlock(t *testing.T, out *strings.Builder, path string, s *schema, common []field) {
	own := slices.DeleteFunc(slices.Clone(s.fields), func(f field) bool {
		return slices.ContainsFunc(common, func(c field) bool { return c.name == f.name })
	})
	writeTable(t, out, own)
	if names := s.alternatives; len(names) > 1 {
		fmt.Fprintf(out, "\nSetting one of %s clears the others.\n", alternatives(names, "`"))
	}
	for _, f := range own {
		if f.nest != nil {
			fmt.Fprintf(out, "\n### %s.%s\n", path, f.name)
			writeBlock(t, out, path+"."+f.name, f.nest.schema, common)
		}
	}
}

func writeTable(t *testing.T, out *strings.Builder, fields []field) {
	out.WriteString("\n| Attribute | Type | Default | Meaning |\n| --- | --- | --- | --- |\n")
	for _, f := range fields {
		if f.doc == "" {
			t.Errorf("the field %s has no doc", f.name)
		}
		name, takes, fallback, doc := f.name, f.takes, "", f.doc
		switch {
		case f.required:
			fallback = "required"
		case f.fallback != "":
			fallback = "`" + showDefault(f) + "`"
		}
		switch {
		case name == anyName:
			name = "NAME"
		case f.late != nil:
			takes, doc = "late "+takes, doc+" Sees "+enumerate(f.late.sees.names(), "and")+"."
		case f.nest != nil && f.nest.form.hasLabel():
			name, takes = name+` "NAME"`, "blocks"
		case f.nest != nil && f.nest.form == repeatedForm:
			takes = "blocks"
		}
		fmt.Fprintf(out, "| `%s` | %s | %s | %s |\n", name, takes, fallback, strings.ReplaceAll(doc, "|", `\|`))
	}
}

// describeType lists the members of an object, and those of the objects in its lists.
func describeType(t cty.Type) string {
	if !t.IsObjectType() {
		return ""
	}
	var members []string
	for _, name := range slices.Sorted(maps.Keys(t.AttributeTypes())) {
		switch inner := t.AttributeType(name); {
		case inner.IsListType() && inner.ElementType().IsObjectType():
			members = append(members, fmt.Sprintf("`%s` (a list of %s)", name, describeType(inner.ElementType())))
		case inner.IsListType():
			members = append(members, "`"+name+"` (a list)")
		case inner.IsMapType():
			members = append(members, "`"+name+"` (a map)")
		default:
			members = append(members, "`"+name+"`")
		}
	}
	return strings.Join(members, ", ")
}
