agent "a" {
  tools = [tools.read] # want: Did you mean "tool"?
}
