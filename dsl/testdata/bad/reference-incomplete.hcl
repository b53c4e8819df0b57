agent "a" {
  tools = keys(tool) # want: Write tool.NAME
}
