settings {
  agent = mode.plan # want: must name an agent, not a mode
}
