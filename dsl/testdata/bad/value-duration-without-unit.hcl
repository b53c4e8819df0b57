hook "h" {
  on      = "ask"
  run     = ["true"]
  timeout = 30 # want: a duration such as "90s"
}
