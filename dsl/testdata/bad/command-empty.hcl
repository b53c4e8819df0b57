command "c" { # want: needs prompt, workflow or action
}
