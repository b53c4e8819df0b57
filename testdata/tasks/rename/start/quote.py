from prices import calc


def quote(net):
    return f"{calc(net, 0.2):.2f} with tax"
