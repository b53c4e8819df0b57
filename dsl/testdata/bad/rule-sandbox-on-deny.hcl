rule "r" {
  decision = "deny"
  sandbox  = "off" # want: Only a rule that allows
}
