package dsl

// Prompt is something that indus itself says to a model, such as the request for a summary.
type Prompt struct {
	Block
	Text Late
}
