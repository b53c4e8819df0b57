settings {
  budget {
    usd = -1 # want: must be at least 0
  }
}
