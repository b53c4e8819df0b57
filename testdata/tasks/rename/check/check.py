import invoice
import prices
import quote

assert not hasattr(prices, "calc")
assert prices.with_tax(10, 0.5) == 15
assert quote.quote(10) == "12.00 with tax"
bill = {"lines": [2, 4], "rate": 0.5}
invoice.recalc(bill)
assert bill["total"] == 9
