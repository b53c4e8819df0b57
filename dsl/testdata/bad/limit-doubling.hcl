locals {
  a = format("%1000000s", "")
  b = [local.a, local.a]
  c = [local.b, local.b, local.b] # want: limit of 4 MiB
}
