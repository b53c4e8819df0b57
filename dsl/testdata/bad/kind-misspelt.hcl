rlue "no-push" { # want: Did you mean "rule"?
  decision = "deny"
}
