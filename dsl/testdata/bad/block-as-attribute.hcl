agent "a" {
  budget = { usd = 1 } # want: without the equals sign
}
