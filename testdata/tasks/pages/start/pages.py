def page_count(total, size):
    """How many pages of `size` items it takes to show `total` items."""
    return total // size + 1


def page(items, number, size):
    """The items on a page. Pages are numbered from 1."""
    start = number * size
    return items[start:start + size]
