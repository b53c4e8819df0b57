tool "bsah" { # want: Did you mean "bash"?
  enabled = false
}
