locals {
  kept = "10 MB"
  pasted = 1 # want: U+00A0
}
