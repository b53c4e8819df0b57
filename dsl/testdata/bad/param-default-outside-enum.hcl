tool "t" {
  run = ["true"]

  param "p" {
    enum    = ["a", "b"]
    default = "c" # want: must be one of ["a","b"]
  }
}
