tool "t" {
  shell = "grep ${param.word}" # want: Pass the value through env

  param "word" {
  }
}
