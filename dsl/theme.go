package dsl

import "image/color"

// Theme gives a colour to each role. In HCL each is an attribute in snake case, as "#rrggbb".
type Theme struct {
	Block
	Background, Surface, Selection, Border color.RGBA
	Text, Muted, Faint                     color.RGBA
	Accent, Secondary                      color.RGBA
	Success, Warning, Error                color.RGBA
	Added, Removed                         color.RGBA
	Keyword, String, Number, Comment       color.RGBA
	Function, Type                         color.RGBA
}
