locals {
  a = local.b # want: a → b → a
  b = local.a
}
