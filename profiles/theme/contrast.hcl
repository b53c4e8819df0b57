theme "contrast" {
  description = "The most contrast, on black"

  background = "#000000"
  surface    = "#161616"
  selection  = "#003f8a"
  border     = "#8a8a8a"

  text      = "#ffffff"
  muted     = "#d6d6d6"
  faint     = "#ababab"
  accent    = "#ffd500"
  secondary = "#5fd7ff"

  success = "#5fff87"
  warning = "#ffd75f"
  error   = "#ff8787"
  added   = "#00350f"
  removed = "#4a0000"

  keyword  = "#ff9dff"
  string   = "#9dff9d"
  number   = "#ffc080"
  comment  = "#bcbcbc"
  function = "#8fd0ff"
  type     = "#5fffff"
}
