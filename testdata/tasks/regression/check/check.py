"""The tests must pass on the real function, and fail on each wrong one."""
import subprocess
import sys
from pathlib import Path


def passes(body):
    Path("leap.py").write_text(f"def is_leap(year):\n    return {body}\n")
    return subprocess.run([sys.executable, "-B", "-m", "unittest", "test_leap"], capture_output=True).returncode == 0


assert passes("year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)"), "the tests do not pass"
for wrong in ("year % 4 == 0", "year % 4 == 0 and year % 100 != 0", "year % 400 == 0", "year % 100 != 0 or year % 400 == 0"):
    assert not passes(wrong), f"the tests miss: {wrong}"
