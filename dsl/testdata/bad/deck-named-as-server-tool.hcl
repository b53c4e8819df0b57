deck "mcp__db__query" { # want: does not begin with "mcp__"
  tools = ["*"]
}
