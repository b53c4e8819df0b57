agent "a" {
  tools { # want: with an equals sign
  }
}
