settings {
  agent = agent.biuld # want: Did you mean "build"?
}
