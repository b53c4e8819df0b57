tool "t" {
  run = ["go", "test", param.pakage] # want: Did you mean "package"?

  param "package" {
  }
}
