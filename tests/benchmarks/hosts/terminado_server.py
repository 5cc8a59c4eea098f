"""terminado at its best, on uvloop and with no Nagle delay. Arguments: URL path, rows, columns, shell."""

import asyncio
import functools
import sys

import terminado
import tornado.web
import uvloop
from terminado import _spawn


class Socket(terminado.TermSocket):
    def open(self, url_component=None):
        self.set_nodelay(True)
        super().open(url_component)


async def serve(path, rows, cols, *shell):
    # It would start each shell at 80 by 24, and a resize that comes late makes bash print a second prompt.
    _spawn.spawn = functools.partial(_spawn.spawn, dimensions=(int(rows), int(cols)))
    manager = terminado.UniqueTermManager(shell_command=list(shell))
    tornado.web.Application([(path, Socket, {"term_manager": manager})]).listen(0, "127.0.0.1")
    await asyncio.Event().wait()


if __name__ == "__main__":
    uvloop.run(serve(*sys.argv[1:]))
