package dsl

// Source is what is known about an agent's CLI, for the office.
type Source struct {
	Block
	Label   string
	Builtin string
}

func (s *Source) fields() []field {
	return []field{
		text("label", &s.Label, "Its short name on screen."),
		primitive("builtin", &s.Builtin, func(p Primitives) []string { return p.Sources }, "The primitive that decodes it.").alone(),
	}
}
