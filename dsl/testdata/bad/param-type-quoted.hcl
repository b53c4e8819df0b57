tool "t" {
  run = ["true"]

  param "p" {
    type = "string" # want: A type specification
  }
}
