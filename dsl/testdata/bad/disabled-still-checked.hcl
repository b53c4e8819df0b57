agent "a" {
  enabled = false
  role    = "boss" # want: must be "primary"
}
