rule "dot" {
  decision = "deny"
  hosts    = [".example.com"] # want: "*.example.com"
}

rule "two" {
  decision = "deny"
  hosts    = ["a.test, b.test"] # want: "*.example.com"
}

rule "address" {
  decision = "deny"
  hosts    = ["[::1]:3000", "10.0.*"]
}
