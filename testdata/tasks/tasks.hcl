# A dozen small coding tasks, for comparing agents and models:
#
#   indus test --live --config testdata/tasks/tasks.hcl --model A,B --repeat 5
#
# The agent gets NAME/start. NAME/check arrives once it has finished.

test "backup" {
  description = "Fix quoting in a shell script."
  prompt      = "backup.sh breaks on names with spaces, and fails when there is nothing to copy. Fix both."
  copy        = "backup/start"

  check "works" {
    copy = "backup/check"
    run  = ["sh", "check.sh"]
  }
}

test "baskets" {
  description = "Find a cause from its symptom."
  prompt      = "Customers of shop.py find other people's items in their baskets. Find out why, and stop it."
  copy        = "baskets/start"

  check "works" {
    copy = "baskets/check"
    run  = ["python3", "check.py"]
  }
}

test "cache" {
  description = "Add a feature to a class."
  prompt      = "Give the class in cache.mjs an optional capacity, as in new Cache(100). When it is over that, it drops the entry that was least recently read or written."
  copy        = "cache/start"

  check "works" {
    copy = "cache/check"
    run  = ["node", "check.mjs"]
  }
}

test "durations" {
  description = "Write a function from its description."
  prompt      = "Implement seconds() in durations.py as its docstring says."
  copy        = "durations/start"

  check "works" {
    copy = "durations/check"
    run  = ["python3", "check.py"]
  }
}

test "errors" {
  description = "Write a new script."
  prompt      = "Write errors.sh, in POSIX shell. It reads lines like those of access.log on stdin, and prints 'COUNT PATH' for each path that had a 5xx status: most first, ties by path, no padding."
  copy        = "errors/start"

  check "works" {
    copy = "errors/check"
    run  = ["sh", "check.sh"]
  }
}

test "pages" {
  description = "Fix two errors of one."
  prompt      = "Lists made with pages.py skip their first page, and sometimes end on an empty one. Fix that."
  copy        = "pages/start"

  check "works" {
    copy = "pages/check"
    run  = ["python3", "check.py"]
  }
}

test "query" {
  description = "Fix a SQL query."
  prompt      = "spending.sql, for SQLite, should give one row for every customer with the sum of their paid orders, 0 if there are none. It drops some customers and merges others."
  copy        = "query/start"

  check "works" {
    copy = "query/check"
    run  = ["python3", "check.py"]
  }
}

test "regression" {
  description = "Write tests that catch faults."
  prompt      = "Write test_leap.py, with unittest, covering each rule that is_leap follows."
  copy        = "regression/start"

  check "works" {
    copy = "regression/check"
    run  = ["python3", "check.py"]
  }
}

test "rename" {
  description = "Rename across files."
  prompt      = "Rename calc in prices.py to with_tax everywhere, leaving no alias. Rename nothing else."
  copy        = "rename/start"

  check "works" {
    copy = "rename/check"
    run  = ["python3", "check.py"]
  }
}

test "truncate" {
  description = "Fix the handling of Unicode."
  prompt      = "truncate.go garbles Japanese and cuts accented text too early. Make it count characters (code points)."
  copy        = "truncate/start"

  check "works" {
    copy = "truncate/check"
    run  = ["go", "test", "-vet=off", "."]
  }
}

test "uploads" {
  description = "Fix asynchronous code."
  prompt      = "uploadAll in uploads.mjs returns an empty list, and loses errors. Make it do what its comment says, and reject if a send does."
  copy        = "uploads/start"

  check "works" {
    copy = "uploads/check"
    run  = ["node", "check.mjs"]
  }
}

test "versions" {
  description = "Fix a comparison."
  prompt      = "versions.mjs puts 1.10.0 before 1.2.0. Make it do all that its comment says."
  copy        = "versions/start"

  check "works" {
    copy = "versions/check"
    run  = ["node", "check.mjs"]
  }
}
