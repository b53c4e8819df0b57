rule "r" {
  decision = deny # want: For a string, write "deny"
}
