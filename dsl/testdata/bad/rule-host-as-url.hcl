rule "r" {
  decision = "deny"
  hosts    = ["https://example.com"] # want: hosts alone
}
