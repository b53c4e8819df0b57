settings {
  compaction {
    threshold = 80 # want: must be from 0 to 1
  }
}
