locals {
  checks = ["go", "test"]
}

tool "t" {
  run = local.check # want: Did you mean "checks"?
}
