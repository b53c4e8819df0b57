locals {
  where = workspace.root # want: known only to late attributes
}
