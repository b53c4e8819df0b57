settings {
  compaction {
    keep = 0.9 # want: must be less than threshold
  }
}
