// Package adopt reads the formats that users already keep for other agents:
// Markdown with front matter, instructions with imports, and .mcp.json.
// It works on text that it is given, and opens no file.
package adopt

import (
	"strings"
	"unicode"
)

// Words splits a command's arguments at spaces. Quotes group words, but only
// from the start of one and only when they are closed, so "don't" stays as it is.
func Words(typed string) []string {
	var words []string
	for {
		typed = strings.TrimLeftFunc(typed, unicode.IsSpace)
		if typed == "" {
			return words
		}
		if quote := typed[:1]; quote == `"` || quote == "'" {
			if word, rest, closed := strings.Cut(typed[1:], quote); closed {
				words, typed = append(words, word), rest
				continue
			}
		}
		end := strings.IndexFunc(typed, unicode.IsSpace)
		if end < 0 {
			end = len(typed)
		}
		words, typed = append(words, typed[:end]), typed[end:]
	}
}
