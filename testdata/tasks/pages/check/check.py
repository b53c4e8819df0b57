from pages import page, page_count

assert [page_count(total, 10) for total in (0, 1, 10, 11, 20)] == [0, 1, 1, 2, 2]
assert page(list("abcde"), 1, 2) == ["a", "b"]
assert page(list("abcde"), 3, 2) == ["e"]
assert page(list("abcde"), 4, 2) == []
