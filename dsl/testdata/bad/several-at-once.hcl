agent "a" {
  role  = "main"      # want: must be "primary", "subagent" or "both"
  tools = [tool.raed] # want: Did you mean "read"?
}

section "s" {
  text = session.agnet # want: Did you mean "agent"?
}
