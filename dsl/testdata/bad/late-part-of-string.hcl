section "s" {
  text = session.agent.name # want: session.agent is a string
}
