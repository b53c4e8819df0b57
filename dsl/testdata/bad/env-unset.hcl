provider "p" {
  api      = "openai"
  base_url = env("UNSET") # want: UNSET is not set
}
