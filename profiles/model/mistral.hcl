provider "mistral" {
  model "*" { reasoning = "none" }
}
