locals {
  a = 1
}

locals {
  a = 2 # want: local.a is already declared
}
