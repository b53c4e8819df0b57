agent "a" {
  tools = concat(super.tools, [tool.bash]) # want: super needs a block that extends another
}
