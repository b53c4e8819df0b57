package adopt

import "strings"

// Imports returns the paths that an instruction file names as "@path", outside
// its code, and whether it says anything else. Not every one need be a file: "@ada" may be a person.
func Imports(text string) (paths []string, saysMore bool) {
	fence := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case fence != "":
			if strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == "" {
				fence = ""
			}
		case strings.HasPrefix(line, "~~~"), strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`"):
			fence, saysMore = line[:len(line)-len(strings.TrimLeft(line, line[:1]))], true
		default:
			found, more := lineImports(line)
			paths, saysMore = append(paths, found...), saysMore || more
		}
	}
	return paths, saysMore
}

func lineImports(line string) (paths []string, saysMore bool) {
	const space = "\x00" // stands in for one that is escaped
	for i, span := range strings.Split(line, "`") {
		if i%2 == 1 {
			saysMore = true
			continue
		}
		for word := range strings.FieldsSeq(strings.ReplaceAll(span, `\ `, space)) {
			path, ok := strings.CutPrefix(strings.TrimLeft(word, "(*"), "@")
			path, _, _ = strings.Cut(path, "#")
			if path = strings.TrimRight(path, ".,;:!?)*"); ok && path != "" {
				paths = append(paths, strings.ReplaceAll(path, space, " "))
			} else {
				saysMore = true
			}
		}
	}
	return paths, saysMore
}
