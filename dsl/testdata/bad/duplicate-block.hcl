agent "a" {
}

agent "a" { # want: duplicate-block.hcl:1
}
