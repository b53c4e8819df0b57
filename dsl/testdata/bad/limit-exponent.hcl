locals {
  a = 1e999999999 # want: at most 1000 digits
}
