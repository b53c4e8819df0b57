package "p" { # want: Run `indus install`
  source = "https://example.com/team.git"
}
