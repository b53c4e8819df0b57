section "s" {
  text = join("", [for d in workspace.instructions : d.txet]) # want: Did you mean "text"?
}
