package lsp

import (
	"fmt"
	"strings"

	"indus/dsl"
	"indus/engine/link/lspwire"
)

func (s *service) describe(path string, d lspwire.Diagnostic) string {
	severity := "error"
	if d.Severity == lspwire.SeverityWarning {
		severity = "warning"
	}
	at := d.Range.Start
	return fmt.Sprintf("%s:%d:%d: %s: %s", s.show(path), at.Line+1, at.Character+1, severity, oneLine(d.Message))
}

func (s *service) unknown(block *dsl.LSP, path string) string {
	return fmt.Sprintf("%s: diagnostics are unknown: language server %q has not reported on this version yet", s.show(path), block.Name)
}

func (s *service) unbuilt(block *dsl.LSP, path string) string {
	return fmt.Sprintf("%s: diagnostics are unknown: language server %q leaves it out of the build; run the compiler with its tags", s.show(path), block.Name)
}

func oneLine(text string) string {
	const longest = 300
	if text = strings.Join(strings.Fields(text), " "); len(text) > longest {
		return strings.ToValidUTF8(text[:longest], "") + "…"
	}
	return text
}

func abridge(lines []string, most int) string {
	if len(lines) > most {
		lines = append(lines[:most:most], fmt.Sprintf("… and %d more", len(lines)-most))
	}
	return strings.Join(lines, "\n")
}

// list names the first few of some files.
func (s *service) list(paths []string) string {
	const most = 5
	var names []string
	for _, path := range paths[:min(len(paths), most)] {
		names = append(names, s.show(path))
	}
	if len(paths) > most {
		names = append(names, fmt.Sprintf("and %d more", len(paths)-most))
	}
	return strings.Join(names, ", ")
}
