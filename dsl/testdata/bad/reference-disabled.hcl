agent "plan" {
  enabled = false
}

settings {
  agent = agent.plan # want: agent.plan is disabled
}
