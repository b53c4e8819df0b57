tool "t" {
  run  = ["true"]
  when = contains(session.tools, "bash") # want: cannot use session.tools
}
