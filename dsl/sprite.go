package dsl

// Sprite is a picture, or a set of animations.
type Sprite struct {
	Block
	Palette map[string]string
}

func (s *Sprite) fields() []field {
	return []field{
		value("palette", &s.Palette, "map", mapOf(readText), "A colour for each letter of its sheets."),
	}
}
