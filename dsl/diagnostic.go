package dsl

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2"
)

// Render writes diagnostics for a person: the place, the source line and the detail of each.
func Render(diags hcl.Diagnostics) string {
	const most = 50
	var out strings.Builder
	for i, diag := range diags {
		if i > 0 {
			out.WriteString("\n")
		}
		if i == most {
			fmt.Fprintf(&out, "… and %d more.\n", len(diags)-most)
			break
		}
		severity := "error"
		if diag.Severity == hcl.DiagWarning {
			severity = "warning"
		}
		if diag.Subject != nil {
			out.WriteString(Where(*diag.Subject) + ": ")
		}
		fmt.Fprintf(&out, "%s: %s\n", severity, diag.Summary)
		if quoted, ok := diag.Extra.(excerpt); ok {
			out.WriteString(string(quoted))
		}
		if diag.Detail != "" {
			fmt.Fprintf(&out, "  %s\n", diag.Detail)
		}
	}
	return Printable(out.String())
}

// Where returns "file:line", or the name alone for a flag or a whole file.
func Where(place hcl.Range) string {
	if place.Start.Line == 0 {
		return place.Filename
	}
	return fmt.Sprintf("%s:%d", place.Filename, place.Start.Line)
}

// Printable replaces the characters with which a file could steer a terminal,
// or hide a part of itself from the person who reads it there.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return unicode.ReplacementChar
		}
		return r
	}, s)
}

// excerpt is a source line with its faulty part underlined. It travels in Diagnostic.Extra.
type excerpt string

func quote(source []byte, place hcl.Range) excerpt {
	const lead, width = 80, 160
	start := min(place.Start.Byte, len(source))
	rest, _, _ := bytes.Cut(source[start:], []byte("\n"))
	before := []rune(string(source[bytes.LastIndexByte(source[:start], '\n')+1 : start]))
	before = before[max(0, len(before)-lead):]
	after := []rune(string(rest))
	after = after[:min(len(after), width)]
	marked := len([]rune(string(rest[:max(0, min(len(rest), place.End.Byte-start))])))

	number := fmt.Sprint(place.Start.Line)
	line := strings.ReplaceAll(string(before)+string(after), "\t", " ")
	underline := strings.Repeat(" ", len(before)) + strings.Repeat("^", max(1, min(marked, width)))
	return excerpt(fmt.Sprintf("  %s | %s\n  %*s | %s\n", number, line, len(number), "", underline))
}

func wholeFile(name string) hcl.Range { return hcl.Range{Filename: name} }

func errorAt(place hcl.Range, summary, format string, args ...any) *hcl.Diagnostic {
	return &hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: fmt.Sprintf(format, args...), Subject: &place}
}

func (l *loader) report(diags ...*hcl.Diagnostic) { l.diags = append(l.diags, diags...) }

func (l *loader) errorf(place hcl.Range, summary, format string, args ...any) {
	l.report(errorAt(place, summary, format, args...))
}

func (l *loader) warnf(place hcl.Range, summary, format string, args ...any) {
	diag := errorAt(place, summary, format, args...)
	diag.Severity = hcl.DiagWarning
	l.report(diag)
}

// quietly drops what do reports, for work on blocks that have been checked already.
func (l *loader) quietly(do func()) {
	before := len(l.diags)
	do()
	l.diags = l.diags[:before]
}

// takeDiagnostics hands over what has been reported: in order, each once, with its source line.
func (l *loader) takeDiagnostics() hcl.Diagnostics {
	diags := l.diags
	l.diags = nil
	for _, diag := range diags {
		diag.Subject = cmp.Or(diag.Subject, &hcl.Range{})
	}
	order := func(a, b *hcl.Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.Subject.Filename, b.Subject.Filename),
			cmp.Compare(a.Subject.Start.Byte, b.Subject.Start.Byte),
			cmp.Compare(a.Detail, b.Detail),
		)
	}
	slices.SortStableFunc(diags, order)
	diags = slices.CompactFunc(diags, func(a, b *hcl.Diagnostic) bool { return order(a, b) == 0 })
	for _, diag := range diags[:min(len(diags), 1000)] {
		if f := l.files[diag.Subject.Filename]; f != nil && f.source != nil && diag.Subject.Start.Line > 0 {
			diag.Extra = quote(f.source, *diag.Subject)
		}
	}
	return diags
}

// asError returns the first error among diagnostics, on one line, or nil.
func asError(diags hcl.Diagnostics) error {
	for _, diag := range diags {
		if diag.Severity == hcl.DiagError {
			return errors.New(Where(*cmp.Or(diag.Subject, &hcl.Range{})) + ": " + cmp.Or(diag.Detail, diag.Summary))
		}
	}
	return nil
}
