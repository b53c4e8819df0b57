agent "a" {
  tools = [
    "read",
    "bsah", # want: Did you mean "bash"?
  ]
}
