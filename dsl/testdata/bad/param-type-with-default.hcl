tool "t" {
  run = ["true"]

  param "p" {
    type = object({ tries = optional(number, 3) }) # want: use coalesce() where the attribute is read
  }
}
