deck "bash" { # want: share their names
  tools = []
}
