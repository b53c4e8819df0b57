locals {
  a = format("%100000s", "")
  b = replace(local.a, " ", local.a) # want: limit of 4 MiB
}
