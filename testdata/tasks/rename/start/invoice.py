import prices


def total(lines, rate):
    return sum(prices.calc(net, rate) for net in lines)


def recalc(invoice):
    invoice["total"] = total(invoice["lines"], invoice["rate"])
