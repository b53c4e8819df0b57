from durations import seconds

assert [seconds(text) for text in ("45s", "1h30m", "2h5s", "0m", "90m")] == [45, 5400, 7205, 0, 5400]
for text in ("", "10", "h", "5s1m", "1m1m", "-1s", "1.5h", "1s\n"):
    try:
        seconds(text)
    except ValueError:
        continue
    raise AssertionError(f"{text!r} was accepted")
