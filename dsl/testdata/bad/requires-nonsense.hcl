settings {
  requires = "latest" # want: must be versions such as
}
