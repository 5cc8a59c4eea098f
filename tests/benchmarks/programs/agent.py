"""agent.py RECORDING SCENE FILE FRAME_BYTES BEGIN END: play an agent's recording, at 30 frames a second.

`work` draws from BEGIN to END in a loop, for as long as FILE exists. `dialog` draws up to BEGIN, notes the
time in FILE, draws the rest up to END at once, and stays.
"""

import itertools
import os
import random
import signal
import sys
import time
import tty

path, scene, signal_file = sys.argv[1:4]
frame_bytes, begin, end = map(int, sys.argv[4:])
with open(path, "rb") as file:
    data = file.read()


def draw(piece, pause=0.0):
    sys.stdout.buffer.write(piece)
    sys.stdout.buffer.flush()
    time.sleep(pause)


def frames(start, stop):
    return [data[offset : min(offset + frame_bytes, stop)] for offset in range(start, stop, frame_bytes)]


tty.setraw(0)
if scene == "work":
    draw(data[:begin])
    for frame in itertools.cycle(frames(begin, end)):
        if not os.path.exists(signal_file):
            break
        draw(frame, 1 / 30)
else:
    # A dialog follows other drawing, and comes at any moment between the daemon's looks at the screen.
    lead_in = begin - random.randrange(10, 20) * frame_bytes
    draw(data[:lead_in], 0.2)
    for frame in frames(lead_in, begin):
        draw(frame, 1 / 30)
    with open(signal_file, "w") as file:
        file.write(str(time.monotonic()))
    draw(data[begin:end])
    signal.pause()
