def total(prices, percent=0):
    """Add up prices, in cents, less a discount."""
    cents = sum(prices[1:])
    return cents - cents * percent // 100
