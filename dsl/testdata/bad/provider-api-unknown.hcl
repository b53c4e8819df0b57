provider "p" {
  api = "open-ai" # want: Did you mean "openai"?
}
