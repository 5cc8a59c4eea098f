"""A program on a PTY that the test holds, with a screen to wait on and a record of every byte."""

import os
import re
import select
import time

from ptyprocess import PtyProcess

from orca_daemon.screen import OutputFilter, Screen

_DEADLINE = 150  # some agents take many seconds to start, even on a quiet machine


class BareTerminal:
    def __init__(self, argv, env, cwd, cols, rows):
        self.output = bytearray()  # as the program wrote it, queries included
        self.screen = Screen(cols, rows)
        self._filter = OutputFilter()
        self._process = PtyProcess.spawn(argv, env=env, cwd=cwd, dimensions=(rows, cols))
        self._process.delayafterterminate = 1  # on a busy machine a large program is slow to die

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._process.close(force=True)

    def type(self, keys):
        self._process.write(keys.encode())

    def shows(self, pattern):
        return re.search(pattern, "\n".join(self.screen.visible()), re.MULTILINE)

    def wait_for(self, pattern, seconds=_DEADLINE):
        """Read until the screen matches, and return the match."""
        deadline = time.monotonic() + seconds
        while not (match := self.shows(pattern)):
            if not self._read(deadline):
                raise TimeoutError(
                    "\n".join([f"The screen never showed {pattern!r}:", *self.screen.visible()])
                )
        return match

    def watch(self, seconds):
        """Read for this long."""
        deadline = time.monotonic() + seconds
        while self._read(deadline):
            pass

    def _read(self, deadline):
        """Take some output, answering its queries as the daemon would. Return False at the deadline."""
        left = deadline - time.monotonic()
        if left <= 0 or not select.select([self._process.fd], [], [], left)[0]:
            return False
        try:
            data = os.read(self._process.fd, 65536)
        except OSError:
            raise EOFError("\n".join(["The program ended:", *self.screen.visible()])) from None
        self.output += data
        scanned, fed = self._filter.feed(data), 0
        for position, query in scanned.queries:
            self.screen.feed(scanned.data[fed:position])
            self._process.write(self.screen.answer(query))
            fed = position
        self.screen.feed(scanned.data[fed:])
        return True
