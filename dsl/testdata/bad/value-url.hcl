provider "p" {
  api      = "openai"
  base_url = "localhost:11434/v1" # want: begins with http://
}
