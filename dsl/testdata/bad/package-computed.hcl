package "p" {
  source = env("SET") # want: plain values only
}
