"""frames.py FILE BYTES RATE GATE MARKER: play a recording in a loop, as RATE frames a second of BYTES each.

It prints the marker, begins when the benchmark unlocks the file GATE, and ends when that file is removed.
"""

import fcntl
import itertools
import os
import random
import sys
import time

path, size, rate, gate, marker = sys.argv[1:]
with open(path, "rb") as file:
    data = file.read()
frames = [data[start : start + int(size)] for start in range(0, len(data), int(size))]
print(marker, flush=True)
with open(gate) as file:
    fcntl.flock(file, fcntl.LOCK_SH)
first = time.monotonic() + random.random() / int(rate)  # real programs do not draw in step
for number, frame in enumerate(itertools.cycle(frames)):
    if not os.path.exists(gate):
        break
    time.sleep(max(0, first + number / int(rate) - time.monotonic()))
    sys.stdout.buffer.write(frame)
    sys.stdout.buffer.flush()
