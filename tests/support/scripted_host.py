"""Stands in for the hosts that this daemon cannot be: an old one, a hostile one, one that hangs up."""

import asyncio
import json
import threading

from aiohttp import web

HANG_UP = object()


class ScriptedHost:
    """Answers each method from `results`, over HTTP and WebSocket, and records what it was sent."""

    def __init__(self, results, tls=None):
        self.results = results
        self.requests = []
        self.headers = []
        self._tls = tls
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def methods(self):
        return [request["method"] for request in self.requests]

    @property
    def env(self):
        return {"ORCA_URL": self.url, "ORCA_TOKEN": "scripted"}

    async def _start(self):
        self._runner = web.ServerRunner(web.Server(self._handle), shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=self._tls).start()
        self.url = f"http{'s' * bool(self._tls)}://127.0.0.1:{self._runner.addresses[0][1]}"

    def _answer(self, request, text):
        call = json.loads(text)
        self.requests.append(call)
        result = self.results.get(call["method"], {"error": {"code": -32601, "message": "Method not found"}})
        if result is HANG_UP:
            request.transport.abort()
            return "{}"
        outcome = result if "error" in result else {"result": result}
        return json.dumps({"jsonrpc": "2.0", "id": call.get("id"), **outcome})

    async def _handle(self, request):
        self.headers.append(request.headers)
        if request.method == "POST":
            response = web.Response(text=self._answer(request, await request.text()))
            response.enable_chunked_encoding()  # as a proxy may; the real daemon gives a length
            return response
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        async for frame in socket:
            answer = self._answer(request, frame.data)
            if answer != "{}":
                await socket.send_json({"jsonrpc": "2.0", "method": "invented.later", "params": {}})
                await socket.send_str(answer)
        return socket
