package "p" {
  source = "https://example.com/team.git"
  ref    = "--upload-pack=x" # want: must not begin with "-"
}
