package dsl

// Command is a slash command. It has one of Prompt, Workflow and Action.
type Command struct {
	Block
	Aliases  []string
	Hint     string // the arguments that it takes, for completion
	Prompt   Late
	Agent    string
	Workflow string
	Action   string
}
