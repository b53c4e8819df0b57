rule "r" {
  decision = "deny"
  paths    = ["keys/[a-z"] # want: must be a valid pattern
}
