tool "tests" {
  description = "Runs the tests."
  run         = ["go test ./..."] # want: No shell splits run
}

tool "spaced" {
  description = "A path may hold a space."
  run         = ["/opt/My Tools/lint", "two words"]
}
