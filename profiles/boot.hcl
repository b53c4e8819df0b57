# Read before the other layers are, and so final.
pipeline "boot" {
  stages = ["locate-workspace", "apply-upgrades", "build-invocation", "resolve-resources", "select-runner"]
  final  = true
}
