agent "a" {
  tools = deck.survey.tools # want: only a name
}
