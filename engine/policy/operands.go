package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"indus/dsl"
	"indus/engine/file"
)

// operands returns the files and hosts that a command's literal words may name.
// Any word may be a path: only a rule that matches one makes anything of it.
func (r *reader) operands(program string, argv []word) (files []touch, hosts []host) {
	if program == "echo" || program == "printf" {
		return nil, nil
	}
	args := argv[1:]
	for i, arg := range args {
		effect := dsl.Read
		if changes(program, args, i) {
			effect = dsl.Write
		}
		if leavesOut(arg) || i > 0 && leavesOut(args[i-1]) && takesValue(args[i-1].text) {
			continue
		}
		if _, value, ok := strings.Cut(arg.text, "="); ok && (isOption(arg.text) || program == "dd") {
			arg.text = value
		}
		switch {
		case arg.dynamic || isOption(arg.text):
		case strings.Contains(arg.text, "://"):
			hosts = append(hosts, hostOf(arg.text))
		default:
			if named, ok := hostIn(program, arg.text); ok {
				hosts = append(hosts, named)
			}
			whole := program == "rm" || program == "mv" && i < len(args)-1 || program == "git" && args[0].text == "rm"
			arg.text = strings.TrimPrefix(arg.text, "@") // as curl and compilers name a file
			for _, path := range r.paths(arg) {
				files = append(files, touch{written: filepath.Clean(path), real: file.Real(path), effect: effect, whole: whole})
			}
		}
	}
	return files, hosts
}

// leavesOut reports whether an option names files that are not to be touched.
func leavesOut(option word) bool {
	name, _, _ := strings.Cut(option.text, "=")
	return name == "--exclude" || name == "--exclude-dir"
}

// changes reports whether a well-known program writes to the file at args[i].
func changes(program string, args []word, i int) bool {
	switch program {
	case "rm", "rmdir", "unlink", "shred", "mv", "tee", "touch", "truncate", "mkdir", "chmod", "chown", "chgrp":
		return true
	case "cp", "ln", "install", "rsync":
		return i == len(args)-1
	case "dd":
		return strings.HasPrefix(args[i].text, "of=")
	case "sed", "perl":
		return hasOption(args, "-i") || hasOption(args, "--in-place")
	case "git":
		return i > 0 && is("rm", "mv", "restore")(args[0]) || args[0].text == "checkout" && slices.ContainsFunc(args[:i], is("--"))
	}
	return false
}

// paths returns the absolute paths that a word names; none if that cannot be known.
func (r *reader) paths(w word) []string {
	const (
		longestPath = 1024
		mostMatches = 2000
		mostLevels  = 2 // of wildcards, each of which multiplies the folders to read
	)
	path := w.text
	if w.dynamic || path == "" || len(path) > longestPath || strings.Contains(path, "\n") {
		return nil
	}
	if !filepath.IsAbs(path) && path[0] != '/' {
		if r.dir == "" {
			return nil
		}
		path = r.dir + string(filepath.Separator) + path // not Join: ".." must follow the links before it
	}
	if !r.spend(pathWork * (1 + strings.Count(strings.TrimPrefix(path, r.places.root), "/"))) {
		return nil
	}
	levels := slices.DeleteFunc(strings.Split(w.text, "/"), func(name string) bool { return !isGlob(name) })
	if !w.glob || len(levels) > mostLevels || !r.spend(globWork) {
		return []string{path}
	}
	matches, _ := filepath.Glob(path)
	if !strings.HasPrefix(filepath.Base(path), ".") {
		matches = slices.DeleteFunc(matches, func(match string) bool { return strings.HasPrefix(filepath.Base(match), ".") })
	}
	if len(matches) == 0 {
		return []string{path}
	}
	// A wide wildcard is ordinary, and no reason to give up on the script.
	matches = matches[:min(len(matches), mostMatches)]
	r.spend(len(matches))
	return matches
}
