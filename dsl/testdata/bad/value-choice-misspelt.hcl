rule "r" {
  decision = "dney" # want: Did you mean "deny"?
}
