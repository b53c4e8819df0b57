agent { # want: Give it one name
}
