locals {
  a = format("%999999999s", "") # want: limit of 4 MiB
}
