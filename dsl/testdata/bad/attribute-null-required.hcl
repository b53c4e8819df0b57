rule "r" { # want: rule.r needs decision
  decision = null
}
