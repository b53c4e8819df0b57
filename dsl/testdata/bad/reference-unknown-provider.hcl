settings {
  model = "loacl/m" # want: Did you mean "local"?
}
