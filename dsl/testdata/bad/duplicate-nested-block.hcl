tool "t" {
  run = ["true"]

  param "p" {
  }

  param "p" { # want: param.p is already declared
  }
}
