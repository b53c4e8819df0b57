rule "r" {
  decision = "deny"
  comands  = ["git push *"] # want: Did you mean "commands"?
}
