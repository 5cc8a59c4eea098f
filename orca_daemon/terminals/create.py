"""The one way to spawn: a request becomes a plan, and the plan a terminal."""

import asyncio
import hashlib
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import UTC, datetime

import msgspec

from orca_daemon.launch import Host, describe_plan, environment, plan_launch
from orca_daemon.launch.caller import login_of, priority_warnings
from orca_daemon.launch.model import LaunchPlan, LaunchRequest
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.hosts import Project
from orca_daemon.protocol.terminals import CreateParams, CreateResult
from orca_daemon.pty.interface import Spawn
from orca_daemon.state.settings import TerminalSettings
from orca_daemon.terminals.names import HANDLE_PREFIX
from orca_daemon.terminals.pool import Pool
from orca_daemon.terminals.storage import health, restore
from orca_daemon.terminals.storage.launch_files import LaunchFiles
from orca_daemon.terminals.storage.record import VERSION, Mutation, PendingLaunch, Record
from orca_daemon.terminals.terminal import Terminal

_DRY_RUN_HANDLE = "term_000000000000"  # fixed, so that the same request gives the same plan
_NO_LOG = "This terminal has no log for as long as terminal.storeContents is false."
_OUTCOME_SECONDS = 3.0

_Started = tuple[Terminal, LaunchPlan]


async def create(
    pool: Pool,
    params: CreateParams,
    *,
    credential: str,
    host: Host,
    settings: TerminalSettings,
    find_project: Callable[[str], Project],
) -> CreateResult:
    if params.hooks:
        await pool.profiles.refresh()
    mutation = None
    if params.client_mutation_id and not params.dry_run:
        asked = msgspec.structs.replace(params, caller=None)  # a retry may come from another shell
        digest = hashlib.sha256(msgspec.json.encode(asked, order="sorted")).hexdigest()
        mutation = Mutation(credential, params.client_mutation_id, digest)
    if earlier := await _earlier(pool, mutation):
        return CreateResult(terminal=earlier.describe(), warnings=[])

    if params.log is None:
        params = msgspec.structs.replace(params, log=settings.log)
    unlogged = [_NO_LOG] if params.log and not settings.store_contents else []
    handle = _DRY_RUN_HANDLE if params.dry_run else HANDLE_PREFIX + secrets.token_hex(6)
    project = find_project(params.project) if params.project else None
    login = login_of(params.caller, settings.login_variables, host)
    request = LaunchRequest(
        params=environment.lasting(params, project, login, host),
        project=project,
        login=login,
        handle=handle,
        folder=pool.store.launch_files.folder(handle),
        default_shell=settings.shell,
        prompt_marks=settings.prompt_marks,
        profiles=pool.profiles.current,
        daemon_home=pool.home.folder,
        store_contents=settings.store_contents,
    )
    if params.dry_run:
        plan = await asyncio.to_thread(plan_launch, request, host)
        return CreateResult(plan=describe_plan(plan, host), warnings=[*plan.warnings, *unlogged])

    terminal, plan = await _start(pool, lambda: _spawn(pool, request, host, mutation), mutation)
    if plan.startup and any(_is_held_up(other) for other in pool):  # the same files will probably do it again
        await terminal.waits.until_started(_OUTCOME_SECONDS)
    terminal.activity.refresh()  # the tracker has only just had its first look
    unkept = [health.restart_warning(handle, terminal.memory)] if terminal.memory.failures else []
    slowed = priority_warnings(params.caller, terminal.record.pid)
    held_up = terminal.waits.launch_warnings()
    return CreateResult(
        terminal=terminal.describe(), warnings=[*plan.warnings, *unkept, *unlogged, *slowed, *held_up]
    )


def _is_held_up(terminal: Terminal) -> bool:
    return terminal.life.running and terminal.startup is not None and terminal.startup.state != "starting"


async def _earlier(pool: Pool, mutation: Mutation | None) -> Terminal | None:
    if mutation is None:
        return None

    def same_id(other: Mutation | None) -> bool:
        return other is not None and (other.credential, other.id) == (mutation.credential, mutation.id)

    while rivals := [task for task, other in pool.creating.items() if same_id(other)]:
        await asyncio.wait(rivals)
    terminal = next((terminal for terminal in pool if same_id(terminal.record.mutation)), None)
    if terminal and terminal.record.mutation != mutation:
        raise OrcaError(
            "invalid_argument",
            f"clientMutationId {mutation.id!r} made {terminal.record.handle} with other parameters. "
            "Use a new id.",
        )
    return terminal


async def _start(pool: Pool, spawn: Callable[[], Awaitable[_Started]], mutation: Mutation | None) -> _Started:
    if pool.stopping:
        raise OrcaError("runtime_unavailable", "The daemon is stopping. Try again once it has started.")
    if pool.running_count + len(pool.creating) >= pool.limits.running_terminals:
        raise OrcaError(
            "limit_exceeded",
            f"{pool.limits.running_terminals} terminals are running, which is the limit "
            "(limits.runningTerminals). Close one.",
        )

    async def counted() -> _Started:
        try:
            terminal, plan = await spawn()
        finally:
            del pool.creating[task]
        await terminal.saver.save_record()
        return terminal, plan

    # The task is the pool's: a caller that leaves now must not leave a process that no terminal owns.
    task = pool.tasks.start(counted())
    pool.creating[task] = mutation
    return await asyncio.shield(task)


def _files(plan: LaunchPlan) -> dict[str, str]:
    return {**plan.files, **(plan.startup.files if plan.startup else {})}


def _prepare(files: LaunchFiles, request: LaunchRequest, host: Host) -> LaunchPlan:
    """Plan the launch and write its files, in one visit to a thread.

    On a full disk a plain shell still starts, because that is how the user will make room.
    """
    plan = plan_launch(request, host)
    try:
        files.write(_files(plan))
    except OrcaError as error:
        bare = plan_launch(replace(request, prompt_marks=False), host)
        if _files(bare):
            raise
        return replace(bare, warnings=[*bare.warnings, f"This terminal has no prompt marks. {error}"])
    return plan


async def _spawn(pool: Pool, request: LaunchRequest, host: Host, mutation: Mutation | None) -> _Started:
    files = pool.store.launch_files
    try:
        plan = await asyncio.to_thread(_prepare, files, request, host)
        return await _spawn_planned(pool, request, plan, mutation), plan
    except OrcaError:
        await asyncio.to_thread(files.remove_all, request.handle)
        raise


async def _spawn_planned(
    pool: Pool, request: LaunchRequest, plan: LaunchPlan, mutation: Mutation | None
) -> Terminal:
    params, handle = request.params, request.handle
    record = Record(
        VERSION,
        handle=handle,
        epoch=restore.new_epoch(),
        title=params.title or None,
        project=params.project,
        shell=plan.shell,
        dialect=plan.dialect,
        local=plan.local,
        prompt_marks=plan.prompt_marks,
        command_marks=plan.command_marks,
        greets=True,
        cwd=plan.cwd,
        cols=params.cols,
        rows=params.rows,
        created_at=datetime.now(UTC),
        mutation=mutation,
        hooks=plan.hooks,
        log=bool(params.log),
        after_turn=list(plan.after_turn),
        launch=PendingLaunch(
            plan.startup.text if plan.startup else None,
            list(plan.argv[1:]),
            params.argv or [],
            hooked=list(plan.hooked_argv),
            command=params.command if plan.startup else None,
            then_exit=params.exit_with_command,
            path=params.env.get("PATH", ""),
        ),
    )
    contents = restore.blank(record, pool.limits, shared=pool.survives)
    spawn = Spawn(
        handle,
        plan.argv,
        plan.command_line,
        plan.spawn_cwd,
        plan.env,
        params.cols,
        params.rows,
        contents.memory.descriptor,
        request.login.umask,
    )
    try:
        pty = await pool.backend.spawn(spawn)
    except OrcaError:
        contents.memory.close()
        raise
    record.pid = pty.pid
    return pool.add(contents, pty)
