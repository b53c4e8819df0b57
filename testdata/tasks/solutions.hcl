# Two scripted models that prove the tasks: "idle" must fail each, and "solver" pass each.
#
#   indus test --live --config testdata/tasks/tasks.hcl --config testdata/tasks/solutions.hcl --model idle,solver

provider "idle" {
  api = "script"

  reply {
    text = "I changed nothing."
  }
}

provider "solver" {
  api = "script"

  reply {
    match = "backup.sh"

    call "edit" {
      path     = "backup.sh"
      old_text = <<-EOT
        mkdir -p $2
        for path in $(ls $1/*.txt); do
          cp $path $2/$(basename $path).bak
      EOT
      new_text = <<-EOT
        mkdir -p "$2"
        for path in "$1"/*.txt; do
          [ -e "$path" ] || continue
          cp "$path" "$2/$(basename "$path").bak"
      EOT
    }
  }

  reply {
    match = "shop.py"

    call "edit" {
      path     = "basket.py"
      old_text = "items=[]"
      new_text = "items=()"
    }

    call "edit" {
      path     = "basket.py"
      old_text = "self.items = items"
      new_text = "self.items = list(items)"
    }
  }

  reply {
    match = "cache.mjs"

    call "edit" {
      path     = "cache.mjs"
      old_text = "#entries = new Map();"
      new_text = "#entries = new Map();\n  #capacity;\n\n  constructor(capacity = Infinity) {\n    this.#capacity = capacity;\n  }"
    }

    call "edit" {
      path     = "cache.mjs"
      old_text = "this.#entries.set(key, value);"
      new_text = "this.#entries.delete(key);\n    this.#entries.set(key, value);\n    if (this.#entries.size > this.#capacity) this.#entries.delete(this.#entries.keys().next().value);"
    }

    call "edit" {
      path     = "cache.mjs"
      old_text = "return this.#entries.get(key);"
      new_text = "if (this.#entries.has(key)) this.set(key, this.#entries.get(key));\n    return this.#entries.get(key);"
    }
  }

  reply {
    match = "durations.py"

    call "edit" {
      path     = "durations.py"
      old_text = "def seconds"
      new_text = "import re\n\n\ndef seconds"
    }

    call "edit" {
      path     = "durations.py"
      old_text = "    raise NotImplementedError\n"
      new_text = "    found = re.fullmatch(r\"(?:(\\d+)h)?(?:(\\d+)m)?(?:(\\d+)s)?\", text)\n    if not text or not found:\n        raise ValueError(text)\n    return sum(int(count or 0) * unit for count, unit in zip(found.groups(), (3600, 60, 1)))\n"
    }
  }

  reply {
    match = "errors.sh"

    call "write" {
      path    = "errors.sh"
      content = <<-EOT
        awk '$4 ~ /^5/ { seen[$3]++ } END { for (path in seen) print seen[path], path }' |
          sort -k1,1nr -k2,2
      EOT
    }
  }

  reply {
    match = "pages.py"

    call "edit" {
      path     = "pages.py"
      old_text = "total // size + 1"
      new_text = "(total + size - 1) // size"
    }

    call "edit" {
      path     = "pages.py"
      old_text = "number * size"
      new_text = "(number - 1) * size"
    }
  }

  reply {
    match = "spending.sql"

    call "edit" {
      path     = "spending.sql"
      old_text = "SUM(cents)\nFROM customers JOIN"
      new_text = "COALESCE(SUM(cents), 0)\nFROM customers LEFT JOIN"
    }

    call "edit" {
      path     = "spending.sql"
      old_text = "WHERE"
      new_text = "AND"
    }

    call "edit" {
      path     = "spending.sql"
      old_text = "GROUP BY name"
      new_text = "GROUP BY customers.id"
    }
  }

  reply {
    match = "test_leap.py"

    call "write" {
      path    = "test_leap.py"
      content = <<-EOT
        import unittest

        from leap import is_leap


        class Leap(unittest.TestCase):
            def test_each_rule(self):
                self.assertEqual([is_leap(year) for year in (2023, 2024, 1900, 2000)], [False, True, False, True])
      EOT
    }
  }

  reply {
    match = "prices.py"

    call "edit" {
      path     = "prices.py"
      old_text = "calc"
      new_text = "with_tax"
    }

    call "edit" {
      path     = "invoice.py"
      old_text = "prices.calc"
      new_text = "prices.with_tax"
    }

    call "edit" {
      path     = "quote.py"
      old_text = "import calc"
      new_text = "import with_tax"
    }

    call "edit" {
      path     = "quote.py"
      old_text = "calc("
      new_text = "with_tax("
    }
  }

  reply {
    match = "truncate.go"

    call "edit" {
      path     = "truncate.go"
      old_text = "len(text)"
      new_text = "len([]rune(text))"
    }

    call "edit" {
      path     = "truncate.go"
      old_text = "text[:n-1]"
      new_text = "string([]rune(text)[:n-1])"
    }
  }

  reply {
    match = "uploads.mjs"

    call "edit" {
      path     = "uploads.mjs"
      old_text = "const urls = [];\n  files.forEach(async (file) => urls.push(await send(file)));\n  return urls;"
      new_text = "return Promise.all(files.map((file) => send(file)));"
    }
  }

  reply {
    match = "versions.mjs"

    call "edit" {
      path     = "versions.mjs"
      old_text = "versions.sort()"
      new_text = "[...versions].sort((a, b) => a.localeCompare(b, \"en\", { numeric: true }))"
    }
  }

  reply {
    text = "Done."
  }
}
