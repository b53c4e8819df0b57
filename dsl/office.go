package dsl

// Office says which sprites furnish the office.
type Office struct {
	Block
}

func (o *Office) fields() []field { return nil }
