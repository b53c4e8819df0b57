runner "r" {
  builtin = "oneshot"
  accepts = session.interactive # want: accepts cannot use session
}
