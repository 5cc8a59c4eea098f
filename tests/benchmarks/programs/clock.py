"""clock.py MARKER: print the marker, then redraw one row every second, as a status line does."""

import itertools
import sys
import time

print(sys.argv[1], flush=True)
for seconds in itertools.count():
    print(f"\r\x1b[2K\x1b[33mWorking\x1b[m ({seconds} s)", end="", flush=True)
    time.sleep(1)
