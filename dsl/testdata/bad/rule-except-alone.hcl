rule "r" {
  decision = "deny"
  except   = ["ls"] # want: this rule has none
}
