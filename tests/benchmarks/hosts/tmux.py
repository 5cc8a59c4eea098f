"""tmux in control mode, on a private socket. Each stream is a control client with a session of its own."""

import codecs
import socket
import subprocess

from tests.benchmarks.hosts.host import Host
from tests.benchmarks.screen_workloads import COLS, ROWS
from tests.benchmarks.stream import Stream
from tests.benchmarks.workloads import SCROLLBACK
from tests.support.programs import need

# tmux drops a tenth of its history at once, so it needs a higher limit always to hold as much as we do.
_CONFIG = f"""
set -g status off
set -g automatic-rename off
set -g default-terminal xterm-256color
set -g default-size {COLS}x{ROWS}
set -g history-limit {SCROLLBACK * 10 // 9 + 1}
"""


class TmuxStream(Stream):
    def __init__(self, command, env):
        # The client hands this socket to the server, which then writes to it directly.
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._client = subprocess.Popen(
                [*command, "-C", "new-session"], env=env, stdin=theirs, stdout=theirs
            )
        super().__init__(self._socket.fileno())
        self._partial_line = b""
        self._block = None
        self._reply = None
        self._unanswered = 1

    def type(self, data):
        self._send(f"send-keys -H {data.hex(' ')}")

    def command(self, text):
        """Return the lines of the reply."""
        self._send(text)
        while self._unanswered:
            self.pull()
        return self._reply

    def _send(self, text):
        self._unanswered += 1
        self._socket.sendall(text.encode() + b"\n")

    def unwrap(self, received):
        *lines, self._partial_line = (self._partial_line + received).split(b"\n")
        output = []
        for line in lines:
            if self._block is None:
                if line.startswith(b"%output "):
                    output.append(line.split(b" ", 2)[2])
                elif line.startswith(b"%begin "):
                    self._block = []
            elif line.startswith((b"%end ", b"%error ")):
                assert line.startswith(b"%end "), self._block
                self._reply, self._block = self._block, None
                self._unanswered -= 1
            else:
                self._block.append(line)
        return b"".join(output)

    def unescape(self, output):
        return codecs.decode(output, "unicode_escape").encode("latin-1")

    def disconnect(self):
        self._socket.close()
        self._client.kill()
        self._client.wait()


def _listens(path):
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


class Tmux(Host):
    name = "tmux"
    keeps_screens = True

    def start(self):
        path, config = self.folder / "socket", self.folder / "tmux.conf"
        config.write_text(_CONFIG)
        self.command = [need("tmux"), "-u", "-S", path, "-f", config]
        self.launch([*self.command, "-D"], lambda: _listens(path))
        self.command.append("-N")  # a client must never start a server that we would not stop

    def open(self):
        return TmuxStream(self.command, self.env)

    def open_beside(self, stream):
        stream.command("new-window -d")
        return stream

    def type_into_newest(self, stream):
        stream.command("select-window -t '{end}'")

    def close(self, stream):
        (session,) = stream.command("display-message -p '#{session_id}'")
        stream.disconnect()
        subprocess.run([*self.command, "kill-session", "-t", session], env=self.env, check=True)

    def screen(self, stream):
        return [line.decode().rstrip() for line in stream.command("capture-pane -p")]

    def snapshot(self, stream):
        return b"\n".join(stream.command(f"capture-pane -p -e -S -{SCROLLBACK}")).decode()
