agent "plan" {
  tools = super.tool # want: Did you mean "tools"?
}
