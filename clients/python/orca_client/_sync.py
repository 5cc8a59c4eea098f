"""The blocking client: the async one, run on a thread of its own so that heartbeats go on between calls."""

import asyncio
import concurrent.futures
import functools
import threading
import weakref
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from orca_client._async import AsyncClient, Path
from orca_client._connector import client_closed
from orca_client._events import AsyncEvents
from orca_client._feed import Feed, LinkChanged
from orca_client._stream import AsyncStream, StreamEvent
from orca_daemon.calling.lasting import OUTAGE_SECONDS
from orca_daemon.calling.threads import interruptibly, start_thread
from orca_daemon.protocol.streams import Changed
from orca_daemon.protocol.terminals import Terminal

P = ParamSpec("P")
T = TypeVar("T")
F = TypeVar("F")


class _Worker:
    """The thread that runs an async client. `stop` closes that client and joins the thread."""

    def __init__(self, client: AsyncClient) -> None:
        self._loop = asyncio.new_event_loop()
        self._lock = threading.Lock()
        self._stopping = asyncio.Event()
        self._stopped = False
        self._thread = start_thread(lambda: self._work(client), "orca-client")

    def _work(self, client: AsyncClient) -> None:
        async def serve() -> None:
            async with client:
                await self._stopping.wait()

        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(serve())

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        with self._lock:
            if self._stopped:
                work.close()
                raise client_closed()
            future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return interruptibly(future.result)
        except concurrent.futures.CancelledError:
            raise client_closed() from None
        finally:
            future.cancel()  # a KeyboardInterrupt must not leave the work running

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
        self._loop.call_soon_threadsafe(self._stopping.set)
        if threading.current_thread() is not self._thread:  # garbage collection can call this on it
            self._thread.join()


class _BlockingFeed(Generic[T]):
    def __init__(self, client: "Client", feed: Feed[T]) -> None:
        self._client = client
        self._feed = feed

    def __enter__(self) -> Self:
        self._client._worker.run(self._feed.__aenter__())
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> T | LinkChanged:
        if (event := self.receive()) is None:
            raise StopIteration
        return event

    def receive(self, timeout: float | None = None) -> T | LinkChanged | None:
        """Return the next event, or None after the last. After `timeout` seconds, raise TimeoutError."""

        async def next_event() -> T | LinkChanged | None:
            async with asyncio.timeout(timeout):
                return await anext(self._feed, None)

        return self._client._worker.run(next_event()) if self._client._close.alive else None

    def close(self) -> None:
        """Stop receiving. Another thread may call it to end an iteration."""
        if self._client._close.alive:
            self._client._worker.run(self._feed.close())


class Stream(_BlockingFeed[StreamEvent]):
    """`AsyncStream`, blocking."""

    _feed: AsyncStream

    @property
    def terminal(self) -> str:
        return self._feed.terminal

    @property
    def offset(self) -> int | None:
        return self._feed.offset

    @property
    def epoch(self) -> int | None:
        return self._feed.epoch

    def write(self, data: bytes) -> None:
        self._client._worker.run(self._feed.write(data))

    def set_viewport(self, cols: int, rows: int) -> None:
        self._client._worker.run(self._feed.set_viewport(cols, rows))

    def look(self, looking: bool = True) -> None:
        self._client._worker.run(self._feed.look(looking))


class Events(_BlockingFeed[Changed]):
    """`AsyncEvents`, blocking."""

    _feed: AsyncEvents

    @property
    def terminals(self) -> dict[str, Terminal]:
        return self._feed.terminals


def _blocking(
    method: Callable[Concatenate[AsyncClient, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Client", P], T]:
    def call(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self._worker.run(method(self._async, *args, **kwargs))

    return functools.update_wrapper(call, method)


def _wrapped(
    method: Callable[Concatenate[AsyncClient, P], F], wrapper: Callable[["Client", F], T]
) -> Callable[Concatenate["Client", P], T]:
    def call(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return wrapper(self, method(self._async, *args, **kwargs))

    return functools.update_wrapper(call, method)


class Client:
    """`AsyncClient`, blocking. Any number of threads may share one."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        fingerprint: str | None = None,
        environment: str | None = None,
        home: Path | None = None,
        autostart: bool = True,
        outage_seconds: float = OUTAGE_SECONDS,
    ) -> None:
        self._async = AsyncClient(
            url,
            token,
            fingerprint=fingerprint,
            environment=environment,
            home=home,
            autostart=autostart,
            outage_seconds=outage_seconds,
        )
        self._worker = _Worker(self._async)
        self._close = weakref.finalize(self, self._worker.stop)
        self._close.atexit = False  # a loop cannot be shut down in order once the interpreter is exiting

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Disconnect, which ends this client's streams. Terminals live on."""
        self._close()

    terminal_subscribe = _wrapped(AsyncClient.terminal_subscribe, Stream)
    events_subscribe = _wrapped(AsyncClient.events_subscribe, Events)
    call = _blocking(AsyncClient.call)
    status_get = _blocking(AsyncClient.status_get)
    rpc_discover = _blocking(AsyncClient.rpc_discover)
    daemon_stop = _blocking(AsyncClient.daemon_stop)
    terminal_create = _blocking(AsyncClient.terminal_create)
    terminal_plan = _blocking(AsyncClient.terminal_plan)
    terminal_list = _blocking(AsyncClient.terminal_list)
    terminal_show = _blocking(AsyncClient.terminal_show)
    terminal_rename = _blocking(AsyncClient.terminal_rename)
    terminal_resize = _blocking(AsyncClient.terminal_resize)
    terminal_signal = _blocking(AsyncClient.terminal_signal)
    terminal_send = _blocking(AsyncClient.terminal_send)
    terminal_prompt = _blocking(AsyncClient.terminal_prompt)
    terminal_report = _blocking(AsyncClient.terminal_report)
    terminal_restart = _blocking(AsyncClient.terminal_restart)
    terminal_seen = _blocking(AsyncClient.terminal_seen)
    terminal_dialog = _blocking(AsyncClient.terminal_dialog)
    terminal_explain = _blocking(AsyncClient.terminal_explain)
    terminal_read = _blocking(AsyncClient.terminal_read)
    terminal_commands = _blocking(AsyncClient.terminal_commands)
    terminal_search = _blocking(AsyncClient.terminal_search)
    terminal_snapshot = _blocking(AsyncClient.terminal_snapshot)
    terminal_wait = _blocking(AsyncClient.terminal_wait)
    terminal_run = _blocking(AsyncClient.terminal_run)
    terminal_close = _blocking(AsyncClient.terminal_close)
    agent_list = _blocking(AsyncClient.agent_list)
    shell_list = _blocking(AsyncClient.shell_list)
    settings_get = _blocking(AsyncClient.settings_get)
    settings_set = _blocking(AsyncClient.settings_set)
    project_add = _blocking(AsyncClient.project_add)
    project_list = _blocking(AsyncClient.project_list)
    project_remove = _blocking(AsyncClient.project_remove)
    pairing_create = _blocking(AsyncClient.pairing_create)
    pairing_withdraw = _blocking(AsyncClient.pairing_withdraw)
    certificate_renew = _blocking(AsyncClient.certificate_renew)
    ui_link = _blocking(AsyncClient.ui_link)
    device_list = _blocking(AsyncClient.device_list)
    device_rename = _blocking(AsyncClient.device_rename)
    device_revoke = _blocking(AsyncClient.device_revoke)
    environment_add = _blocking(AsyncClient.environment_add)
    environment_remove = _blocking(AsyncClient.environment_remove)
    environment_list = _blocking(AsyncClient.environment_list)
