package dsl

// Section is a part of the briefing.
type Section struct {
	Block
	Title string
	Text  Late
	When  Late
	Order int
}
