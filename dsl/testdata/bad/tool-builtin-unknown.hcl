tool "t" {
  builtin = "reed" # want: Did you mean "read"?
}
