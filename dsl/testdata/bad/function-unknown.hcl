section "s" {
  text = uper("x") # want: Did you mean "upper"?
}
