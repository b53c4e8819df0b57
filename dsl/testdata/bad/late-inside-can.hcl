hook "h" {
  on   = "ask"
  when = can(event.tol) # want: Did you mean "tool"?
  run  = ["true"]
}
