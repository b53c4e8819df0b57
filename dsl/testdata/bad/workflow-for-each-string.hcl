workflow "w" {
  step "a" {
    for_each = "abc" # want: must be a list or map
    prompt   = "Go."
  }
}
