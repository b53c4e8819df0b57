tool "t" {
  shell = "echo ${HOME}" # want: write $HOME or $${HOME}
}
