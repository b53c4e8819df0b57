section "s" {
  text = "x"
  when = session.tools # want: must be a bool, not a list
}
