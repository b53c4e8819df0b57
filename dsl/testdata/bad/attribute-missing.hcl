rule "r" { # want: rule.r needs decision
  commands = ["rm *"]
}
