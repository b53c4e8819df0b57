package dsl

// Pipeline is an ordered list of stages.
type Pipeline struct {
	Block
	Stages []string
}

// Stage is a primitive that a pipeline may list.
type Stage struct {
	Name     string
	Boot     bool     // it belongs to the boot pipeline, and to no other
	Required bool     // every pipeline of its family lists it
	Last     bool     // nothing may follow it
	After    []string // stages that must come earlier, when they are listed
}
