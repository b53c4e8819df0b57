tool "t" {
  run = "go test ./..." # want: must be a list
}
