package mcp

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"indus/dsl"
	"indus/engine/policy/shell"
	"indus/engine/workspace/file"
)

// pathsIn finds the files that a local server is asked to touch, by the usual names of such
// arguments, so that rules about paths bind it too. A relative path gives each file that it may mean.
func (s *server) pathsIn(args json.RawMessage) []string {
	var members map[string]json.RawMessage // a struct would let "Path" hide "path"
	_ = json.Unmarshal(args, &members)     // they are an object
	var paths []string
	for _, name := range slices.Sorted(maps.Keys(members)) {
		for _, written := range pathsOf(name, members[name]) {
			for _, folder := range s.folders() {
				paths = append(paths, file.Absolute(written, folder, s.options.Dirs.Home))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// pathsOf returns the paths that one argument holds.
func pathsOf(name string, value json.RawMessage) []string {
	texts := make([]string, 1)
	if json.Unmarshal(value, &texts[0]) != nil {
		_ = json.Unmarshal(value, &texts) // what is not text is no path
	}
	texts = slices.DeleteFunc(texts, func(text string) bool { return text == "" })
	switch strings.ToLower(strings.ReplaceAll(name, "_", "")) {
	case "path", "paths", "filepath", "source", "destination":
		return texts
	case "uri":
		var paths []string
		for _, text := range texts {
			if uri, err := url.Parse(text); err == nil && uri.Scheme == "file" {
				paths = append(paths, uri.Path+uri.Opaque)
			}
		}
		return paths
	}
	return nil
}

// findFolders returns the folders from which the server may read a relative path: the one that it runs in,
// and those on its command line. A file server starts from the folders that it was given, wherever it runs.
func (s *server) findFolders() []string {
	program := s.block.Exec
	program.Env = dsl.Late{} // it may fetch a credential
	line, err := program.Line(s.options.Scope)
	if err != nil { // then it never started
		return []string{s.options.Workspace.Root}
	}
	home := s.options.Dirs.Home
	folders := []string{line.Dir}
	add := func(dir string, words []string) {
		for _, word := range words {
			if _, value, found := strings.Cut(word, "="); found && shell.IsOption(word) {
				word = value
			}
			path := file.Absolute(word, dir, home)
			if info, err := os.Stat(path); err == nil && info.IsDir() {
				folders = append(folders, path)
			}
		}
	}
	add(line.Dir, line.Argv)
	if line.Script != "" {
		places := shell.Places{Root: s.options.Workspace.Root, Home: home, HomeDot: func(string) string { return "" }}
		commands, _ := shell.Read(line.Script, nil, line.Dir, dsl.Execute, places)
		for _, command := range commands {
			add(cmp.Or(command.Dir, line.Dir), append(shell.Texts(command.Words), "."))
		}
	}
	return folders
}
