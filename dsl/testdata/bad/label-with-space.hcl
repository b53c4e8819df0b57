agent "my agent" { # want: cannot be empty, or hold spaces
}
