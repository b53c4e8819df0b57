from shop import open_basket

open_basket("a", False).add("tea")
assert open_basket("b", False).items == []
open_basket("c", True).add("jam")
assert open_basket("d", True).items == ["sticker"]
