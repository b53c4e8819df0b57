agent "a" {
  verfy "tests" { # want: Did you mean "verify"?
  }
}
