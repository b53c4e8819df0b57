// Package sprites holds the bundled art: the people, furniture and rooms of
// the office, in the language that users write.
package sprites

import (
	"embed"
	"io/fs"
)

//go:embed */*.hcl
var files embed.FS

// Files is a bundled layer, with a folder for each kind of block.
var Files fs.FS = files
