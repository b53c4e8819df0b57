rule "r" {
  decison = "deny" # want: Did you mean "decision"?
}
