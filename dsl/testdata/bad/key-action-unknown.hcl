settings {
  keys {
    quti = "ctrl+q" # want: Did you mean "quit"?
  }
}
