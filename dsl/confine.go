package dsl

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// confinement returns a function that says why an untrusted repository may not
// read a file, or returns "". It is safe for concurrent use.
func (l *loader) confinement(rules []*Rule) func(path string) string {
	// The repository may have changed the rules, so those without it count too.
	if slices.ContainsFunc(l.layers, func(layer *layer) bool { return layer.kind == Repo && len(layer.blocks) > 0 }) {
		l.quietly(func() { rules = slices.Concat(l.link(outsideRepo).rules(), rules) })
	}
	root := sync.OnceValue(func() string { return mount{}.real(l.in.Root) })
	return func(path string) string {
		real := l.repo().real(path)
		if relative, err := filepath.Rel(root(), real); err == nil && filepath.IsLocal(relative) {
			real = filepath.Join(l.in.Root, relative)
		} else if _, ok := l.repo().inner(path); !ok {
			return "outside the repository"
		}
		if slices.Contains(strings.Split(strings.ToLower(filepath.ToSlash(strings.TrimPrefix(real, l.in.Root))), "/"), ".git") {
			return "one of git's own files"
		}
		for _, rule := range rules {
			if rule.guards(real, &l.in) {
				return "guarded by rule." + rule.Name
			}
		}
		return ""
	}
}

func outsideRepo(b *body) *body {
	if b.file.layer.kind == Repo {
		return nil
	}
	return b
}

// guards reports whether the rule could stand in the way of reading a file. It
// errs towards yes: it takes no account of when, of tools or of case.
func (r *Rule) guards(path string, in *Input) bool {
	if r.Decision == Allow || len(r.Effects) > 0 && !slices.Contains(r.Effects, Read) {
		return false
	}
	matches := func(pattern string) bool {
		pattern = strings.TrimSuffix(pattern, "/")
		base, full := cmp.Or(r.Base, in.Root), pattern
		switch {
		case pattern == "~" || strings.HasPrefix(pattern, "~/"):
			base, full = in.Home, "."+pattern[1:]
		case !strings.Contains(pattern, "/"):
			full = "**/" + pattern
		}
		relative, _ := filepath.Rel(base, path)
		return covers(strings.TrimPrefix(strings.TrimPrefix(full, "./"), "/"), relative) || covers(pattern, path)
	}
	return slices.ContainsFunc(r.Paths, matches) && !slices.ContainsFunc(r.Except, matches)
}

// covers reports whether a pattern matches a path, or a folder that holds it.
func covers(pattern, path string) bool {
	pattern, path = strings.ToLower(pattern), strings.ToLower(filepath.ToSlash(path))
	return doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path)
}
