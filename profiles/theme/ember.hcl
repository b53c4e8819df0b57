theme "ember" {
  description = "Coals and brass"

  background = "#1b1412"
  surface    = "#281d1a"
  selection  = "#4d332b"
  border     = "#47352f"

  text      = "#f0e2d6"
  muted     = "#b8a092"
  faint     = "#8c766a"
  accent    = "#ff8a4c"
  secondary = "#e9c46a"

  success = "#a8cf82"
  warning = "#f0cb68"
  error   = "#ff7a7a"
  added   = "#26331c"
  removed = "#451f1c"

  keyword  = "#ff9d7a"
  string   = "#c4d68b"
  number   = "#f2c078"
  comment  = "#988174"
  function = "#f4d58d"
  type     = "#8fcfc0"
}
