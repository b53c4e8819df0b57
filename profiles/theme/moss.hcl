theme "moss" {
  description = "A forest floor"

  background = "#161b16"
  surface    = "#1f271f"
  selection  = "#364a35"
  border     = "#384536"

  text      = "#e0e6d6"
  muted     = "#a3b096"
  faint     = "#76836c"
  accent    = "#b7d66b"
  secondary = "#e0b36a"

  success = "#8fd18a"
  warning = "#e8cc6e"
  error   = "#ee8878"
  added   = "#1d3620"
  removed = "#3c221d"

  keyword  = "#e5a06e"
  string   = "#b4d88b"
  number   = "#e8c27e"
  comment  = "#819077"
  function = "#8cc9c0"
  type     = "#d3b4dd"
}
