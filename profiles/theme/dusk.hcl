theme "dusk" {
  description = "Warm light on deep indigo"

  background = "#16151f"
  surface    = "#201f2d"
  selection  = "#38365a"
  border     = "#3a3850"

  text      = "#e3e0ee"
  muted     = "#a19db8"
  faint     = "#77738f"
  accent    = "#f2a65a"
  secondary = "#9d8cff"

  success = "#8fd19e"
  warning = "#eccb72"
  error   = "#f27d88"
  added   = "#1b3328"
  removed = "#3d1f29"

  keyword  = "#c39bff"
  string   = "#a6d8a0"
  number   = "#f5b183"
  comment  = "#85819e"
  function = "#82b8ff"
  type     = "#6fd3d0"
}
