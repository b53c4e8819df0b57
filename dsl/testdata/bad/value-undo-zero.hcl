settings {
  undo {
    quota_mb    = 0 # want: at least 1
    max_file_mb = 0 # want: at least 1
  }
}
