package dsl

import (
	"fmt"
	"path/filepath"

	"github.com/zclconf/go-cty/cty"
)

// Test runs an agent in a scratch folder and asserts on what happened.
type Test struct {
	Block
	Agent   string
	Mode    string
	Prompt  Late
	Files   map[string]string
	Replies []Reply
	Asserts []Assert
}

func (t *Test) fields() []field {
	return []field{
		reference("agent", &t.Agent, "agent", "The agent under test: by default that of the settings."),
		reference("mode", &t.Mode, "mode", "The mode that it runs in."),
		late("prompt", &t.Prompt, aString(), inSession, "What the agent is asked.").must(),
		value("files", &t.Files, "map", readFiles, "The scratch folder's files, from path to content."),
		several("reply", &t.Replies, repeatedForm, "What the model answers, in order. Without any, the test needs `--live`."),
		several("assert", &t.Asserts, repeatedForm, "What must be true afterwards."),
	}
}

func readFiles(v cty.Value) (map[string]string, error) {
	files, err := mapOf(readText)(v)
	for path := range files {
		if !filepath.IsLocal(path) {
			return nil, fmt.Errorf("must stay in the scratch folder, which %q does not", path)
		}
	}
	return files, err
}
