locals {
  n = range(1000)
  a = [for a in local.n : [for b in local.n : [for c in local.n : 0]]] # want: a million times
}
