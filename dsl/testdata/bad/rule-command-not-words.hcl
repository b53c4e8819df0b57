rule "pipe" {
  decision = "deny"
  commands = ["curl * | sh"] # want: the words of one command
}

rule "chain" {
  decision = "deny"
  commands = ["cd x && rm *"] # want: the words of one command
}

rule "redirect" {
  decision = "deny"
  commands = ["echo * > *"] # want: the words of one command
}

rule "borrowed" {
  decision = "deny"
  commands = ["Bash(git push:*)"] # want: the words of one command
}

rule "unclosed" {
  decision = "deny"
  commands = ["echo 'a"] # want: the words of one command
}

rule "quoted" {
  decision = "deny"
  commands = ["psql -c '* | *'", "find * -exec * {} *", "[ *"]
}
