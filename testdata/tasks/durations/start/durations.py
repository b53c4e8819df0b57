def seconds(text):
    """Return the seconds in a duration such as "1h30m" or "45s".

    The units are h, m and s. Each is used at most once, in that order, after a
    whole number. Anything else, the empty string too, raises ValueError.
    """
    raise NotImplementedError
