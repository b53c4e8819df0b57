test "t" {
  prompt = "Go."

  assert {
    condition = result.calls[0].decison == "deny" # want: Did you mean "decision"?
  }
}
