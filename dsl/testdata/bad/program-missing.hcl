hook "h" { # want: hook.h needs run or shell
  on = "ask"
}
