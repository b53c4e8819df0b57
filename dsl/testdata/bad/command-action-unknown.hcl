command "c" {
  action = "udno" # want: Did you mean "undo"?
}
