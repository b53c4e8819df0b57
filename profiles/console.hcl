runner "console" { builtin = "console" }

runner "plain" {
  builtin  = "plain"
  priority = 20
  accepts  = invocation.plain || (invocation.terminal && env("TERM", "") == "dumb")
}
