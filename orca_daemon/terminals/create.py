"""The one way to spawn: a request becomes a plan, and the plan a terminal. A restart takes the same steps."""

import asyncio
import hashlib
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import UTC, datetime

import msgspec

from orca_daemon.launch import Host, describe_plan, environment, plan_launch
from orca_daemon.launch.caller import login_of, priority_warnings
from orca_daemon.launch.model import LaunchPlan, LaunchRequest, Login
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.hosts import Project
from orca_daemon.protocol.terminals import Caller, CreateParams, CreateResult
from orca_daemon.pty.interface import Pty, Spawn
from orca_daemon.state.settings import TerminalSettings
from orca_daemon.terminals.names import HANDLE_PREFIX
from orca_daemon.terminals.pool import Pool
from orca_daemon.terminals.relaunch import launched_agent
from orca_daemon.terminals.storage import health, launch, restore
from orca_daemon.terminals.storage.launch_files import LaunchFiles
from orca_daemon.terminals.storage.record import VERSION, Mutation, PendingLaunch, Record
from orca_daemon.terminals.terminal import Terminal

_DRY_RUN_HANDLE = "term_000000000000"  # fixed, so that the same request gives the same plan
_NO_LOG = "This terminal has no log for as long as terminal.storeContents is false."
_OUTCOME_SECONDS = 5.0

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
    request = request_for(
        pool, settings, handle, environment.lasting(params, project, login, host), project, login
    )
    if params.dry_run:
        plan = await asyncio.to_thread(plan_launch, request, host)
        return CreateResult(plan=describe_plan(plan, host), warnings=[*plan.warnings, *unlogged])

    terminal, plan = await _start(pool, lambda: _spawn(pool, request, host, mutation), mutation)
    warnings = await first_look(pool, terminal, plan, params.caller)
    return CreateResult(terminal=terminal.describe(), warnings=[*warnings, *unlogged])


def request_for(
    pool: Pool,
    settings: TerminalSettings,
    handle: str,
    params: CreateParams,
    project: Project | None,
    login: Login,
) -> LaunchRequest:
    return LaunchRequest(
        params=params,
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


async def first_look(pool: Pool, terminal: Terminal, plan: LaunchPlan, caller: Caller | None) -> list[str]:
    """Return the warnings about a program that has just been started."""
    record = terminal.record
    if plan.startup and any(_is_held_up(other) for other in pool):  # the same files will probably do it again
        await terminal.waits.until_started(_OUTCOME_SECONDS)
    terminal.activity.refresh()  # the tracker has only just had its first look
    unkept = [health.restart_warning(record.handle, terminal.memory)] if terminal.memory.failures else []
    slowed = priority_warnings(caller, record.pid)
    return [*plan.warnings, *unkept, *slowed, *terminal.waits.launch_warnings()]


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


def refuse_if_full(pool: Pool, *, replacing: bool = False) -> None:
    """`replacing` says that a running program is to make room."""
    if pool.stopping:
        raise OrcaError("runtime_unavailable", "The daemon is stopping. Try again once it has started.")
    if not replacing and pool.running_count + len(pool.creating) >= pool.limits.running_terminals:
        raise OrcaError(
            "limit_exceeded",
            f"{pool.limits.running_terminals} terminals are running, which is the limit "
            "(limits.runningTerminals). Close one.",
        )


async def _start(pool: Pool, spawn: Callable[[], Awaitable[_Started]], mutation: Mutation | None) -> _Started:
    refuse_if_full(pool)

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


def prepare(files: LaunchFiles, request: LaunchRequest, host: Host) -> LaunchPlan:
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
        plan = await asyncio.to_thread(prepare, files, request, host)
        asked = msgspec.structs.replace(request.params, title=None, client_mutation_id=None)
        stored = launch.StoredLaunch(
            launch.VERSION, asked, request.project, shell_of(plan), launched_agent(request)
        )
        contents = restore.blank(
            record_for(request, plan, mutation), pool.limits, shared=pool.survives, launch=stored
        )
        return pool.add(contents, await start_program(pool, request, plan, contents)), plan
    except OrcaError:
        await asyncio.to_thread(files.remove_all, request.handle)
        raise


def shell_of(plan: LaunchPlan) -> str:
    """The value of `terminal.shell` that chooses this plan's shell."""
    return plan.argv[0] if plan.local else plan.shell


def record_for(request: LaunchRequest, plan: LaunchPlan, mutation: Mutation | None) -> Record:
    params = request.params
    return Record(
        VERSION,
        handle=request.handle,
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
            command=params.command,
            then_exit=params.exit_with_command,
            path=params.env.get("PATH", ""),
        ),
    )


async def start_program(
    pool: Pool, request: LaunchRequest, plan: LaunchPlan, contents: restore.Contents
) -> Pty:
    params, record = request.params, contents.record
    spawn = Spawn(
        record.handle,
        plan.argv,
        plan.command_line,
        plan.spawn_cwd,
        plan.env,
        params.cols,
        params.rows,
        contents.memory.descriptor,
        request.login.umask,
        is_restart=record.restarted_at is not None,
    )
    try:
        pty = await pool.backend.spawn(spawn)
    except OrcaError:
        contents.memory.close()
        raise
    record.pid = pty.pid
    return pty
