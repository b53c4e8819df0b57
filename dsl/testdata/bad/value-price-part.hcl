provider "p" {
  api = "openai"

  model "m" {
    price = { input = 1, ouput = 2 } # want: Did you mean "output"?
  }
}
