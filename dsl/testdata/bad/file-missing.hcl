section "s" {
  text = file("nowhere.md") # want: cannot read nowhere.md
}
