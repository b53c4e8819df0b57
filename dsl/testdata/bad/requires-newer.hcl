settings {
  requires = ">= 2" # want: needs indus >= 2, and this is 1.2.3
}

hologram "from-the-future" {
}
