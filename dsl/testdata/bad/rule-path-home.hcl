rule "r" {
  decision = "deny"
  paths    = ["$HOME/.ssh"] # want: as ~
}
