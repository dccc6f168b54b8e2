"""The HTML report of a million distinct stacks: its size, and how fast a browser shows it."""
import os
import re
import shutil
import sys

from measure import OUTPUT, timed
from sections.stacks import thicket
from tables import heading, row
from tools import HERE


def run() -> None:
    if not shutil.which("node") or not shutil.which(os.environ.get("CHROMIUM", "chromium")):
        print("bench: page is skipped: apt-get install nodejs chromium", file=sys.stderr)
        return
    thicket().under("ustack")
    writing = timed("ustack report --format html -o page.html out/trace".split()).wall
    timed(["node", f"{HERE}/page.js", "page.html"])
    # Among the browser's own messages.
    drawn, change = map(float, re.search(r"(?m)^([\d.]+), ([\d.]+)$", OUTPUT.read_text()).groups())
    size = f"{os.path.getsize('page.html') / 1e6:.1f} MB"
    heading("HTML report", "writing it", "size", "drawn after", "slowest change of selection")
    row("1,048,576 stacks", f"{writing:.1f} s", size, f"{drawn:.2f} s", f"{change:.2f} s")
