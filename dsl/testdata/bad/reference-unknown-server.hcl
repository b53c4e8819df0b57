rule "r" {
  decision = "deny"
  tools    = ["mcp__github__merge"] # want: There is no tool "github"
}
