section "s" {
  text = args.all # want: text cannot use args
}
