# The CLI manages its own window, so this context keeps indus from compacting.
# "default" leaves the choice of model to the CLI.
provider "codex" {
  model "default" {
    context = 10000000
    images  = false
    levels  = ["low", "medium", "high", "xhigh"]
  }
  model "*" {
    context = 10000000
    images  = false
    levels  = ["low", "medium", "high", "xhigh"]
  }
}
