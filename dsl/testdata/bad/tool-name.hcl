tool "db.query" { # want: Models take only names
  run = ["true"]
}
