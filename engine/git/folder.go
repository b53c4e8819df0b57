package git

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
)

// FolderName turns the path of a project or checkout into the name under which
// indus keeps data about it: one that a person can recognise, and no other path has.
func FolderName(path string) string {
	name := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, filepath.Base(path)))
	sum := sha256.Sum256([]byte(path))
	return fmt.Sprintf("%s-%x", string(name[:min(len(name), 32)]), sum[:6])
}
