source "indus" {
  description     = "indus's own sessions, each of which serves its operations on a private socket."
  builtin         = "indus"
  has_exit_signal = true
}
