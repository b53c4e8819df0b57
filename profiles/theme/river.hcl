theme "river" {
  description = "Deep water and silt"

  background = "#0e1a21"
  surface    = "#15262f"
  selection  = "#23475a"
  border     = "#2a4350"

  text      = "#d9e8ec"
  muted     = "#92aeb8"
  faint     = "#678590"
  accent    = "#4fd0c5"
  secondary = "#e6b877"

  success = "#86d69a"
  warning = "#ecd078"
  error   = "#f58686"
  added   = "#123529"
  removed = "#3a2026"

  keyword  = "#7fb5ff"
  string   = "#a5dba2"
  number   = "#f0b27e"
  comment  = "#71919c"
  function = "#5fd6e6"
  type     = "#d8b4f5"
}
