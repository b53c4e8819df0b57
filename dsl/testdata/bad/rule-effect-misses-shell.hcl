rule "r" {
  decision = "deny"
  commands = ["rm *"]
  effects  = ["write"] # want: has the effect exec
}
