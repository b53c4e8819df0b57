theme "dawn" {
  description = "Ink on warm paper"

  background = "#fbf7f0"
  surface    = "#f1ebdf"
  selection  = "#ddd3ee"
  border     = "#d3cab9"

  text      = "#2e2a36"
  muted     = "#625c6e"
  faint     = "#837d8c"
  accent    = "#b4530a"
  secondary = "#5f48c9"

  success = "#23733d"
  warning = "#8a6400"
  error   = "#bb2d3f"
  added   = "#dcf0da"
  removed = "#f9dddc"

  keyword  = "#7d3bbd"
  string   = "#2f7036"
  number   = "#a84c12"
  comment  = "#787282"
  function = "#1d5fb8"
  type     = "#0b7076"
}
