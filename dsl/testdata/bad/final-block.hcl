pipeline "boot" { # want: was made final at
  stages = ["locate"]
}
