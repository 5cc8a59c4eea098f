"""Every method of the protocol, named as on the wire with `_` for the dot."""

import asyncio
import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self, TypedDict, TypeVar, Unpack

import msgspec

from orca_client._connector import Connector
from orca_client._events import AsyncEvents
from orca_client._stream import DEFAULT_WINDOW, AsyncStream
from orca_daemon.calling import lasting
from orca_daemon.calling.capabilities import Gate
from orca_daemon.calling.create import callers_path, in_callers_folder, with_caller
from orca_daemon.calling.target import Target, named_target
from orca_daemon.protocol import devices as d
from orca_daemon.protocol import hosts as h
from orca_daemon.protocol import programs as p
from orca_daemon.protocol import terminals as t
from orca_daemon.protocol.base import Result
from orca_daemon.protocol.commands import CommandsResult
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.local.home import Home
from orca_daemon.protocol.restart import RestartResult
from orca_daemon.protocol.search import SearchResult
from orca_daemon.protocol.shells import selected_shell

T = TypeVar("T")
Path = str | os.PathLike[str]


class CreateOptions(TypedDict, total=False):
    project: str | None
    cwd: Path | None
    title: str | None
    cols: int | None
    rows: int | None
    env: dict[str, str] | None
    inherit_env: bool
    shell: str | None
    command: str | None
    argv: Sequence[str] | None
    exit_with_command: bool
    hooks: bool
    log: bool | None
    client_mutation_id: str | None


class Created(Result):
    terminal: t.Terminal
    warnings: list[str]


class Planned(Result):
    plan: t.Plan
    warnings: list[str]


def _wire(**params: object) -> dict[str, Any]:
    """Name parameters in camelCase. None and False are left out, as an older daemon may not know them."""
    named = {}
    for name, value in params.items():
        first, *others = name.split("_")
        if value is not None and value is not False:
            named[first + "".join(map(str.capitalize, others))] = value
    return named


def _typed(result: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(result, kind)
    except msgspec.ValidationError as error:
        raise OrcaError(
            "incompatible_runtime", f"The host's answer is not what this client expects: {error}."
        ) from None


class AsyncClient:
    """A client of one daemon. It connects on first use, and again after a connection has ended.

    With no arguments it finds the daemon as the CLI does, and starts the local one if there is none.
    A wait, run or prompt outlasts a daemon that is away for up to `outage_seconds`; with 0 it fails at once.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        fingerprint: str | None = None,
        environment: str | None = None,
        home: Path | None = None,
        autostart: bool = True,
        outage_seconds: float = lasting.OUTAGE_SECONDS,
    ) -> None:
        if (url is None) != (token is None) or (environment if url else fingerprint):
            raise OrcaError(
                "invalid_argument", "Give url and token (and perhaps fingerprint), or environment, or none."
            )
        given = None if url is None else Target(url, token, fingerprint)
        folders = Home(home)
        self._outage_seconds = outage_seconds
        self._connector = Connector(folders, lambda: given or named_target(folders, environment), autostart)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Disconnect, which ends this client's streams. Terminals live on."""
        await self._connector.close()

    async def call(self, method: str, params: Mapping[str, Any] | None = None) -> Any:
        """Call any method with its wire names, and return plain JSON. Capabilities are checked here too."""
        params = dict(params or {})
        if method not in lasting.METHODS:
            return await self._call_once(method, params)
        steps = lasting.follow(method, params, self._outage_seconds)
        try:
            step = next(steps)
            while True:
                try:
                    outcome = await self._perform(step)
                except OrcaError as error:
                    if self._connector.closed and error.code == "outcome_unknown":
                        raise
                    step = steps.throw(error)
                else:
                    step = steps.send(outcome)
        except StopIteration as end:
            return end.value

    async def _perform(self, step: lasting.Step) -> Any:
        if isinstance(step, lasting.Call):
            return await self._call_once(step.method, step.params)
        if isinstance(step, lasting.Pause):
            return await asyncio.sleep(step.seconds)
        return await self._connector.revive()

    async def _call_once(self, method: str, params: dict[str, Any]) -> Any:
        if not (gate := Gate.of(method, params)):
            return await (await self._connector.connection()).call(method, params)
        with gate:
            connection = await self._connector.connection()
            gate.check(await connection.call("status.get", {}))
        # Use the connection that was checked. A new one might lead to another daemon.
        return await connection.call(method, params)

    async def _call(self, method: str, kind: type[T], /, **params: object) -> T:
        return _typed(await self.call(method, _wire(**params)), kind)

    async def _daemon_is_local(self) -> bool:
        await self._connector.connection()
        return self._connector.is_local

    async def _with_caller(self, params: dict[str, Any]) -> dict[str, Any]:
        return with_caller(params, await self.call("status.get") if await self._daemon_is_local() else None)

    async def status_get(self) -> h.Status:
        return await self._call("status.get", h.Status)

    async def rpc_discover(self) -> dict[str, Any]:
        return await self._call("rpc.discover", dict[str, Any])

    async def daemon_stop(self, *, close_terminals: bool = False) -> h.StopResult:
        return await self._call("daemon.stop", h.StopResult, close_terminals=close_terminals)

    async def terminal_create(self, **params: Unpack[CreateOptions]) -> Created:
        """Start a terminal. On this machine it starts in the caller's folder, unless it has a project."""
        return await self._create(Created, **params)

    async def terminal_plan(self, **params: Unpack[CreateOptions]) -> Planned:
        """`terminal.create` with `dryRun`: what would start, or the refusal."""
        return await self._create(Planned, **params, dry_run=True)

    async def _create(self, kind: type[T], **options: object) -> T:
        params = _wire(**options)
        if options.get("log") is False:  # which is not the same as leaving it to the host's setting
            params["log"] = False
        if params.get("dryRun") and kind is Created:
            raise OrcaError("invalid_argument", "For a dry run, call terminal_plan.")
        if "shell" in params:
            selected_shell(str(params["shell"]))  # a bad name is refused even if the daemon is down
        if "cwd" in params:
            params["cwd"] = os.fspath(params["cwd"])
        if await self._daemon_is_local():
            params = in_callers_folder(params)
        return _typed(await self.call("terminal.create", await self._with_caller(params)), kind)

    async def terminal_list(self, *, project: str | None = None) -> t.ListResult:
        return await self._call("terminal.list", t.ListResult, project=project)

    async def terminal_show(self, terminal: str) -> t.ShowResult:
        return await self._call("terminal.show", t.ShowResult, terminal=terminal)

    async def terminal_rename(self, terminal: str, title: str | None) -> t.TerminalResult:
        return await self._call("terminal.rename", t.TerminalResult, terminal=terminal, title=title or "")

    async def terminal_resize(self, terminal: str, cols: int, rows: int) -> t.TerminalResult:
        return await self._call("terminal.resize", t.TerminalResult, terminal=terminal, cols=cols, rows=rows)

    async def terminal_signal(self, terminal: str, signal: str | int) -> t.TerminalResult:
        return await self._call("terminal.signal", t.TerminalResult, terminal=terminal, signal=signal)

    async def terminal_send(
        self,
        terminal: str,
        text: str | None = None,
        *,
        paste: str | None = None,
        keys: Sequence[str] | None = None,
        enter: bool = False,
        interrupt: bool = False,
        if_foreground_pid: int | None = None,
        if_dialog: str | None = None,
        force: bool = False,
        client_mutation_id: str | None = None,
    ) -> t.SendResult:
        """Queue input, in this order: interrupt, text, paste, keys, enter. It is never retried."""
        typed = _wire(text=text, paste=paste, keys=keys, enter=enter, interrupt=interrupt)
        guards = _wire(
            if_foreground_pid=if_foreground_pid,
            if_dialog=if_dialog,
            force=force,
            client_mutation_id=client_mutation_id,
        )
        return _typed(await self.call("terminal.send", {"terminal": terminal} | typed | guards), t.SendResult)

    async def terminal_prompt(
        self,
        terminal: str,
        text: str,
        *,
        wait: bool = False,
        timeout_ms: int | None = None,
        client_mutation_id: str | None = None,
    ) -> p.PromptResult:
        """Prompt an agent. The text is typed once, even if the daemon restarts meanwhile."""
        options = _wire(wait=wait, timeout_ms=timeout_ms, client_mutation_id=client_mutation_id)
        return await self._call("terminal.prompt", p.PromptResult, terminal=terminal, text=text, **options)

    async def terminal_report(
        self,
        terminal: str,
        *,
        state: Literal["starting", "working", "blocked", "done", "idle", "error", "unknown"] | None = None,
        reason: Literal["permission", "question", "auth"] | None = None,
        message: str | None = None,
        answer: str | None = None,
        session: str | None = None,
    ) -> p.ReportResult:
        said = _wire(state=state, reason=reason, message=message, answer=answer, session=session)
        return await self._call("terminal.report", p.ReportResult, terminal=terminal, **said)

    async def terminal_restart(
        self,
        terminal: str,
        *,
        resume: bool = False,
        force: bool = False,
        client_mutation_id: str | None = None,
    ) -> RestartResult:
        """Run its launch again. After `outcome_unknown`, repeat it with the same `client_mutation_id`."""
        params = _wire(terminal=terminal, resume=resume, force=force, client_mutation_id=client_mutation_id)
        return _typed(await self.call("terminal.restart", await self._with_caller(params)), RestartResult)

    async def terminal_seen(self, terminal: str) -> t.TerminalResult:
        return await self._call("terminal.seen", t.TerminalResult, terminal=terminal)

    async def terminal_dialog(self, terminal: str) -> p.DialogResult:
        return await self._call("terminal.dialog", p.DialogResult, terminal=terminal)

    async def terminal_explain(self, terminal: str) -> p.ExplainResult:
        return await self._call("terminal.explain", p.ExplainResult, terminal=terminal)

    async def terminal_read(
        self,
        terminal: str,
        *,
        screen: bool = False,
        cursor: int | None = None,
        limit: int | None = None,
        command: int | Literal["last"] | None = None,
    ) -> t.ReadResult:
        return await self._call(
            "terminal.read",
            t.ReadResult,
            terminal=terminal,
            screen=screen,
            cursor=cursor,
            limit=limit,
            command=command,
        )

    async def terminal_commands(self, terminal: str, *, limit: int | None = None) -> CommandsResult:
        return await self._call("terminal.commands", CommandsResult, terminal=terminal, limit=limit)

    async def terminal_search(
        self,
        pattern: str,
        *,
        terminal: str | None = None,
        project: str | None = None,
        limit: int | None = None,
        limit_per_terminal: int | None = None,
        ignore_case: bool = False,
        literal: bool = False,
        invert: bool = False,
        context: int | None = None,
        count: bool = False,
        page: str | None = None,
    ) -> SearchResult:
        """Find lines in one terminal, a project's or all: on screens, in scrollback and in logs."""
        where = _wire(terminal=terminal, project=project, limit=limit, limit_per_terminal=limit_per_terminal)
        how = _wire(ignore_case=ignore_case, literal=literal, invert=invert, context=context, count=count)
        return await self._call("terminal.search", SearchResult, pattern=pattern, page=page, **where, **how)

    async def terminal_snapshot(self, terminal: str, *, scrollback: int | None = None) -> t.SnapshotResult:
        return await self._call(
            "terminal.snapshot", t.SnapshotResult, terminal=terminal, scrollback=scrollback
        )

    async def terminal_wait(
        self,
        terminal: str,
        for_: Literal["exit", "text", "idle", "prompt", "tui-idle", "blocked", "settled", "launched"],
        *,
        pattern: str | None = None,
        since: int | None = None,
        also_since: int | None = None,
        idle_ms: int | None = None,
        timeout_ms: int | None = None,
        while_running: bool = False,
    ) -> t.WaitResult:
        """Giving up is no exception: look at `satisfied`."""
        what = _wire(terminal=terminal, for_=for_, pattern=pattern, since=since, idle_ms=idle_ms)
        how_long = _wire(also_since=also_since, timeout_ms=timeout_ms, while_running=while_running)
        return _typed(await self.call("terminal.wait", what | how_long), t.WaitResult)

    async def terminal_run(
        self,
        terminal: str,
        command: str,
        *,
        timeout_ms: int | None = None,
        client_mutation_id: str | None = None,
    ) -> t.RunResult:
        """Run a command in the live shell. It runs once, even if the daemon restarts meanwhile."""
        options = _wire(timeout_ms=timeout_ms, client_mutation_id=client_mutation_id)
        return await self._call("terminal.run", t.RunResult, terminal=terminal, command=command, **options)

    async def terminal_close(self, terminal: str) -> t.TerminalResult:
        return await self._call("terminal.close", t.TerminalResult, terminal=terminal)

    def terminal_subscribe(
        self,
        terminal: str,
        *,
        offset: int | None = None,
        epoch: int | None = None,
        scrollback: int | None = None,
        lossless: bool = False,
        window: int = DEFAULT_WINDOW,
        viewport: tuple[int, int] | None = None,
    ) -> AsyncStream:
        """Make a stream, which subscribes when entered or first iterated. `viewport` is (cols, rows)."""
        size = viewport and {"cols": viewport[0], "rows": viewport[1]}
        options = _wire(scrollback=scrollback, lossless=lossless, window=window, viewport=size)
        return AsyncStream(self._connector, terminal, offset, epoch, options)

    def events_subscribe(self) -> AsyncEvents:
        """Make a feed of changes, which subscribes when entered or first iterated."""
        return AsyncEvents(self._connector)

    async def agent_list(self) -> h.AgentList:
        return await self._call("agent.list", h.AgentList)

    async def shell_list(self) -> h.ShellList:
        return await self._call("shell.list", h.ShellList)

    async def settings_get(self) -> h.SettingsResult:
        return await self._call("settings.get", h.SettingsResult)

    async def settings_set(self, key: str, value: str | int | bool | list[str] | None) -> h.SettingsResult:
        """None restores the default."""
        return _typed(await self.call("settings.set", {"key": key, "value": value}), h.SettingsResult)

    async def project_add(
        self, name: str, path: Path, *, runtime: dict[str, str | int] | None = None
    ) -> h.ProjectResult:
        """`runtime` is as on the wire, such as `{"kind": "ssh", "host": "web1"}`."""
        path = os.fspath(path)
        if (runtime is None or runtime.get("kind") == "host") and await self._daemon_is_local():
            path = callers_path(path)
        return await self._call("project.add", h.ProjectResult, name=name, path=path, runtime=runtime)

    async def project_list(self) -> h.ProjectList:
        return await self._call("project.list", h.ProjectList)

    async def project_remove(self, name: str) -> h.ProjectResult:
        return await self._call("project.remove", h.ProjectResult, name=name)

    async def pairing_create(
        self, *, scope: Literal["view", "control"] | None = None, name: str | None = None
    ) -> d.Pairing:
        return await self._call("pairing.create", d.Pairing, scope=scope, name=name)

    async def pairing_withdraw(self, code: str) -> d.WithdrawResult:
        return await self._call("pairing.withdraw", d.WithdrawResult, code=code)

    async def certificate_renew(self) -> None:
        await self._call("certificate.renew", Result)

    async def ui_link(self) -> d.Link:
        return _typed(await self.call("ui.link", await self._with_caller({})), d.Link)

    async def device_list(self) -> d.DeviceList:
        return await self._call("device.list", d.DeviceList)

    async def device_rename(self, device: str, name: str) -> d.DeviceResult:
        return await self._call("device.rename", d.DeviceResult, device=device, name=name)

    async def device_revoke(self, device: str) -> d.DeviceResult:
        return await self._call("device.revoke", d.DeviceResult, device=device)

    async def environment_add(
        self, name: str, pairing_code: str, *, device_name: str | None = None
    ) -> d.EnvironmentResult:
        return await self._call(
            "environment.add",
            d.EnvironmentResult,
            name=name,
            pairing_code=pairing_code,
            device_name=device_name,
        )

    async def environment_remove(self, name: str) -> d.EnvironmentResult:
        return await self._call("environment.remove", d.EnvironmentResult, name=name)

    async def environment_list(self) -> d.EnvironmentList:
        return await self._call("environment.list", d.EnvironmentList)
