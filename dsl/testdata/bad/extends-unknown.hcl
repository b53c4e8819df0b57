agent "a" {
  extends = agent.bulid # want: Did you mean "build"?
}
