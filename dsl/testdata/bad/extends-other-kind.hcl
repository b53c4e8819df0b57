agent "a" {
  extends = mode.plan # want: only one of its own kind
}
