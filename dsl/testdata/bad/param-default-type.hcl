tool "t" {
  run = ["true"]

  param "p" {
    type    = number
    default = "ten" # want: must be a number
  }
}
