provider "p" {
  api     = "openai"
  api_key = credential.vault # want: There is no credential "vault"
}
