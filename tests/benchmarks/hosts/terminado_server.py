"""terminado at its best, on uvloop and with no Nagle delay. Arguments: the URL path, then the shell."""

import asyncio
import sys

import terminado
import tornado.web
import uvloop


class Socket(terminado.TermSocket):
    def open(self, url_component=None):
        self.set_nodelay(True)
        super().open(url_component)


async def serve(path, *shell):
    manager = terminado.UniqueTermManager(shell_command=list(shell))
    tornado.web.Application([(path, Socket, {"term_manager": manager})]).listen(0, "127.0.0.1")
    await asyncio.Event().wait()


if __name__ == "__main__":
    uvloop.run(serve(*sys.argv[1:]))
