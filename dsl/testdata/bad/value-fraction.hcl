agent "a" {
  max_steps = 1.5 # want: must be a whole number
}
