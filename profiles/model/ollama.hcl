# Ollama does not list a model's window, and cuts a longer prompt without a word.
# Start it with OLLAMA_CONTEXT_LENGTH at this or more.
provider "ollama" {
  model "*" { context = 32768 }
}
