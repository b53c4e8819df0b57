hook "h" {
  on  = "tool:befor" # want: Did you mean "tool:before"?
  run = ["true"]
}
