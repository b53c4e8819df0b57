package dsl

import (
	"bytes"
	"maps"
	"path/filepath"
	"strings"

	"indus/dsl/adopt"
)

// instruction is a file such as AGENTS.md, or one that it imports.
type instruction struct {
	Document
	refusal string // why it needs trust; empty if it does not
	through bool   // it needs trust only because its importer does
}

// instructionReader gathers instruction files, each once.
type instructionReader struct {
	*loader
	refuse func(path string) string
	seen   map[string]bool // real paths, and texts
	bytes  int
	found  []instruction
}

// readInstructions reads the user's files, then those from the repository's root down to the working folder.
func (l *loader) readInstructions(refuse func(path string) string) *instructionReader {
	r := &instructionReader{loader: l, seen: map[string]bool{}, refuse: func(string) string { return "" }}
	if l.in.UserDir != "" {
		r.add(filepath.Join(l.in.UserDir, "AGENTS.md"), "", 0)
	}
	if l.in.Home != "" {
		r.add(filepath.Join(l.in.Home, ".claude", "CLAUDE.md"), "", 0)
	}
	r.refuse = refuse
	for _, folder := range l.repoFolders() {
		r.addFolder(folder)
	}
	return r
}

func (r *instructionReader) addFolder(folder string) {
	for _, name := range []string{"AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"} {
		r.add(filepath.Join(folder, name), "", 0)
	}
}

// add reads a file and then its imports. inherited is why its importer needs trust.
func (r *instructionReader) add(path, inherited string, depth int) {
	const deepest = 5
	if !r.repo().isFile(path) || r.seen[r.repo().real(path)] || depth > deepest {
		return
	}
	r.seen[r.repo().real(path)] = true
	data, err := r.repo().read(path)
	switch r.bytes += len(data); {
	case err != nil:
		r.warnf(wholeFile(r.display(path)), "Skipped", "This file is not used: %s.", err)
		return
	case r.bytes > maxFileBytes:
		r.bytes -= len(data)
		r.warnf(wholeFile(r.display(path)), "Skipped", "This file is not used: all instructions together may have 1 MiB.")
		return
	case bytes.IndexByte(data, 0) >= 0:
		r.warnf(wholeFile(r.display(path)), "Skipped", "This file is not used: it is not text.")
		return
	}

	found := instruction{refusal: inherited, through: inherited != ""}
	if !found.through {
		found.refusal = r.refuse(path)
	}
	found.Document = Document{Path: path, Text: strings.TrimSpace(strings.ToValidUTF8(string(data), "\uFFFD"))}
	imports, saysMore := adopt.Imports(found.Text)
	if !saysMore || r.seen[found.Text] && found.refusal == "" {
		found.Text = ""
	}
	r.seen[found.Text] = r.seen[found.Text] || found.refusal == ""
	r.found = append(r.found, found)
	for _, imported := range imports {
		r.add(resolve(imported, filepath.Dir(r.repo().real(path)), r.in.Home), found.refusal, depth+1)
	}
}

func (r *instructionReader) documents(trusted bool) []Document {
	var documents []Document
	for _, found := range r.found {
		if found.Text != "" && (trusted || found.refusal == "") {
			documents = append(documents, found.Document)
		}
	}
	return documents
}

// InstructionsIn returns the instruction files of one folder below the working
// folder, less what Instructions has. Nobody was asked to trust these, so they
// never reach a file that is guarded or outside the repository.
func (p *Program) InstructionsIn(dir string) []Document {
	start := p.instructions
	if start == nil || start.in.NoRepo {
		return nil
	}
	start.mutex.Lock()
	defer start.mutex.Unlock()
	r := &instructionReader{loader: start.loader, refuse: start.refuse, seen: maps.Clone(start.seen)}
	r.quietly(func() { r.addFolder(dir) })
	return r.documents(false)
}
