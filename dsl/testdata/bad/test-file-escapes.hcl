test "t" {
  prompt = "Go."
  files  = { "../x" = "" } # want: must stay in the scratch folder
}
