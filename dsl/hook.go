package dsl

// Hook is a program that runs on an event.
type Hook struct {
	Block
	On   []string // written as one event or a list
	When Late
	Exec Exec
}
