workflow "w" {
  step "a" {
    prompt = each.key # want: Only a step with for_each
  }
}
