agent "a" {
  extends = agent.b
}

agent "b" {
  extends = agent.a # want: a → b → a
}
