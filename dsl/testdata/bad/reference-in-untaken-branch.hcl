agent "a" {
  mode = true ? mode.plan : mode.plna # want: Did you mean "plan"?
}
