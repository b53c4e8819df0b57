section "s" {
  text  = "x"
  title = ["a"] # want: must be a string, not a list
}
