tool "patch" {
  builtin  = "edit"
  replaces = "edit"
}

rule "r" {
  decision = "deny"
  tools    = [tool.patch] # want: the name that rules see
}

rule "both" {
  decision = "deny"
  tools    = [tool.patch, tool.edit]
}
