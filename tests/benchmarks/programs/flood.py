"""flood.py FILE MARKER: print the marker, then the file again and again.

A shell loop would not do, because Ctrl-C can fall between two of its turns and miss.
"""

import os
import signal
import sys

signal.signal(signal.SIGINT, signal.SIG_DFL)
with open(sys.argv[1], "rb") as file:
    data = file.read()
os.write(1, sys.argv[2].encode())
while True:
    sys.stdout.buffer.write(data)
