package adopt

import (
	"slices"
	"strings"
	"testing"
)

func parse(t *testing.T, frontMatter string) Markdown {
	t.Helper()
	markdown, err := ParseMarkdown("\n--- \n" + frontMatter + "\nname: x # short\n---\n\nBody\n---\nMore\n")
	if err != nil || markdown.Body != "Body\n---\nMore" || markdown.Word("name") != "x" {
		t.Fatalf("%q: got %+v, %v", frontMatter, markdown, err)
	}
	return markdown
}

func TestFrontMatterIsReadAsPeopleWriteIt(t *testing.T) {
	for written, want := range map[string]string{
		"description: Use when: asked, in C# too":      "Use when: asked, in C# too",
		"Description:no space":                         "no space",
		`description: "Quoted: \"yes\"" # why`:         `Quoted: "yes"`,
		"description: 'It''s'":                         "It's",
		`description: "Fast" or "slow"`:                `"Fast" or "slow"`,
		"description: >-\n  Folded\n  over: lines\n":   "Folded over: lines",
		"description: |\n  One\n\n  Two":               "One Two",
		"description:\n\tGoes on\n\tand on\n# comment": "Goes on and on",
		"description: [WIP] *new* {x}":                 "[WIP] *new* {x}",
		"description: First\nuser: hi\ndescription: 2": "First",
		"metadata:\n  description: inner":              "Body",
	} {
		if got := parse(t, written).Description(); got != want {
			t.Errorf("%q: got %q, want %q", written, got, want)
		}
	}
}

func TestListsAreReadInEachSpelling(t *testing.T) {
	for _, written := range []string{
		"tools: Read, Bash", "tools: Read Bash(git log:*, x)", `tools: ["Read", 'Bash']`, "tools:\n  - Read # safe\n  - Bash", "tools:\n- Read\n- Bash",
	} {
		if got := parse(t, written).List("tools"); !slices.Equal(got, []string{"Read", "Bash"}) {
			t.Errorf("%q: got %q", written, got)
		}
	}
}

func TestExpand(t *testing.T) {
	for _, c := range []struct {
		template, typed string
		first           Numbering
		want            string
	}{
		{"$1|$2|$3|${2}0|$@", `a "b c"`, FromOne, `a|b c||b c0|a "b c"`},
		{"${@:2}|${@:1:2}|${@:9}", "a b c", FromOne, "b c|a b|"},
		{"$0|$1|$2|$ARGUMENTS[1]|$ARGUMENTS", "a b", FromZero, "a|b|$2|b|a b"},
		{"$1 $2", "$2 $ARGUMENTS", FromOne, "$2 $ARGUMENTS"},
		{"Pay $100 in $0.", "now", FromOne, "Pay $100 in $0.\n\nnow"},
		{"$99999999999999999999 ${@:99999999999999999999}", "a", FromOne, "$99999999999999999999 "},
		{"Go.", " ", FromOne, "Go."},
	} {
		if got := Expand(c.template, c.typed, c.first); got != c.want {
			t.Errorf("%q with %q: got %q, want %q", c.template, c.typed, got, c.want)
		}
	}
}

func TestImportsLeaveOutCodeAndAddresses(t *testing.T) {
	text := strings.Join([]string{
		"See @a.md, (@~/b.md) and **@c\\ d.md#top**; mail me@example.com, not `@no`.",
		"````python", "@decorator", "```", "@still", "````", "- @./e",
	}, "\n")
	if paths, more := Imports(text); !slices.Equal(paths, []string{"a.md", "~/b.md", "c d.md", "./e"}) || !more {
		t.Errorf("got %q, %v", paths, more)
	}
	if _, more := Imports("@a.md\n\n@b.md\n"); more {
		t.Error("a file of imports alone says more")
	}
}
