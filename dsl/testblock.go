package dsl

// Test runs an agent in a scratch folder and asserts on what happened.
type Test struct {
	Block
	Agent   string
	Mode    string
	Prompt  Late
	Files   map[string]string
	Replies []Reply
	Asserts []Assert
}

// Assert is a condition on a test's result.
type Assert struct {
	Condition    Late
	ErrorMessage Late
}
