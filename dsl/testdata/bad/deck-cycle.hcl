deck "a" {
  tools = [deck.a] # want: a → a
}
