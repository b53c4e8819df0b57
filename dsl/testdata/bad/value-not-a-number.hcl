agent "a" {
  max_steps = "many" # want: must be a number, not "many"
}
