# The CLI manages its own window, so this context keeps indus from compacting.
# "default" leaves the choice of model to the CLI.
provider "claude-code" {
  model "default" {
    context = 10000000
    levels  = ["low", "medium", "high", "max"]
  }
  model "*" {
    context = 10000000
    levels  = ["low", "medium", "high", "max"]
  }
}
