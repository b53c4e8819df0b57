locals {
  a = "1e999999999" % 7 # want: limit of 4 MiB
}
