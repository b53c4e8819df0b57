theme "snow" {
  description = "Cool and bright"

  background = "#ffffff"
  surface    = "#f1f4f8"
  selection  = "#cfe0fa"
  border     = "#ccd4df"

  text      = "#1c2430"
  muted     = "#535f70"
  faint     = "#778293"
  accent    = "#1660d0"
  secondary = "#8a3fc0"

  success = "#17753a"
  warning = "#8c6100"
  error   = "#c4262e"
  added   = "#ddf6e3"
  removed = "#fde3e3"

  keyword  = "#a3238e"
  string   = "#1b6e3c"
  number   = "#a94a08"
  comment  = "#6b7686"
  function = "#1a56c4"
  type     = "#086f7d"
}
