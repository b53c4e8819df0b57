tool "t" {
  run   = ["true"]
  shell = "true" # want: Set either run or shell
}
