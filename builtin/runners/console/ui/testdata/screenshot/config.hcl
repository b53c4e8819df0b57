settings { model = "demo/scripted" }

provider "demo" {
  api = "script"

  reply {
    match = "Every basket"
    text  = "I'll read the code, and have its callers traced meanwhile."
    call "read" { path = "till.py" }
    call "task" {
      agent  = "explore"
      prompt = "Trace the callers of total"
    }
  }

  reply {
    match = "Trace the callers"
    call "grep" { pattern = "total" }
  }

  reply {
    match = "Trace the callers"
    text  = "It has none here."
  }

  reply {
    match = "Every basket"
    call "edit" {
      path     = "till.py"
      old_text = "prices[1:]"
      new_text = "prices"
    }
  }

  reply {
    match = "Every basket"
    text  = <<-EOT
      **Fixed.** `total` left out the first price of every basket, and nothing else calls it.

      | Basket | Before | After |
      | --- | --: | --: |
      | `[250]` | 0 | 250 |
      | `[250, 400, 100]` | 500 | 750 |
    EOT
  }
}
