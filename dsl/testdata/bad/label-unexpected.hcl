settings "mine" { # want: without a name
}
