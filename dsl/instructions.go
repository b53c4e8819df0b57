package dsl

import "path/filepath"

// InstructionsIn returns the instruction files of one folder below the working folder.
func (p *Program) InstructionsIn(dir string) []Document {
	var documents []Document
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		path := filepath.Join(dir, name)
		if text, err := p.compiler.repo().read(path); err == nil && !p.compiler.in.NoRepo {
			documents = append(documents, Document{Path: path, Text: string(text)})
		}
	}
	return documents
}
