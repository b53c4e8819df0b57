import sqlite3
from pathlib import Path

db = sqlite3.connect(":memory:")
db.executescript(Path("schema.sql").read_text())
db.executemany("INSERT INTO customers VALUES (?, ?)", [(1, "a"), (2, "b"), (3, "c"), (4, "a")])
db.executemany(
    "INSERT INTO orders (customer, cents, status) VALUES (?, ?, ?)",
    [(1, 100, "paid"), (1, 50, "paid"), (1, 7, "void"), (2, 9, "void"), (4, 5, "paid")],
)
rows = db.execute(Path("spending.sql").read_text()).fetchall()
assert rows == [("a", 150), ("b", 0), ("c", 0), ("a", 5)], rows
