from basket import Basket

WELCOME_GIFTS = ["sticker"]


def open_basket(owner, first_visit):
    if first_visit:
        return Basket(owner, WELCOME_GIFTS)
    return Basket(owner)
