credential "c" {
  run = ["vault"]
}

agent "a" {
  prompt = credential.c # want: prompt cannot use credential
}
