runner "link" {
  builtin  = "link"
  priority = 40
  accepts  = invocation.rpc
}
