rule "no-servers" {
  decision = "deny"
  tools    = ["mcp__*"] # want: A pattern cannot stand for servers
}
