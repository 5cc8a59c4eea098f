"""`terminal.restart`: a stored launch goes down the spawn path again, under the same handle.

Parts such as the shell and the tracker follow one program from its start to its end. So a restart does not
reset them. It makes a new `Terminal` around a copy of the screen and the ring, which takes the old one's
place in the pool once its program has started. Until then the old one is whole, and a failure loses nothing.
"""

import asyncio
import dataclasses
from collections.abc import Callable
from datetime import UTC, datetime

from msgspec.structs import replace

from orca_daemon.launch import Host
from orca_daemon.launch.caller import login_of
from orca_daemon.launch.model import LaunchPlan, LaunchRequest
from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.hosts import Project
from orca_daemon.protocol.restart import RestartParams, RestartResult
from orca_daemon.state.settings import TerminalSettings
from orca_daemon.terminals import create, relaunch
from orca_daemon.terminals.input.ledger import mutation_of
from orca_daemon.terminals.pool import Pool
from orca_daemon.terminals.storage import restore
from orca_daemon.terminals.storage.launch import StoredLaunch
from orca_daemon.terminals.storage.record import Mutation, Record
from orca_daemon.terminals.terminal import Terminal

_MUTATIONS_KEPT = 16


async def restart(
    pool: Pool,
    params: RestartParams,
    *,
    credential: str,
    host: Host,
    settings: TerminalSettings,
    find_project: Callable[[str], Project],
) -> RestartResult:
    await pool.profiles.refresh()
    old = pool.find(params.terminal)
    handle = old.record.handle
    mutation = mutation_of(credential, params.client_mutation_id, params.resume, params.force)
    while (rival := pool.restarting.get(handle)) and mutation and _same_id(mutation, pool.creating[rival]):
        await asyncio.wait([rival])
        old = pool.find(handle)
    if _is_repeat(mutation, old.record):
        return RestartResult(old.describe(), old.record.start_offset, [])
    _refuse_if_busy(pool, old, force=params.force)
    create.refuse_if_full(pool, replacing=old.life.running)

    warnings: list[str] = []
    launch = relaunch.stored_or_plain(old.record, old.launch, find_project, warnings)
    again = relaunch.resumed(old.record, launch, pool.profiles.current, warnings) if params.resume else None
    login = login_of(params.caller, settings.login_variables, host)
    asked = relaunch.params(old.record, launch, again)
    request = create.request_for(pool, settings, handle, asked, launch.project, login)
    request = dataclasses.replace(request, default_shell=launch.shell or settings.shell, keep_scrollback=True)
    launch = replace(launch, agent=again.agent if again else relaunch.launched_agent(request))

    async def owned() -> tuple[Terminal, LaunchPlan]:
        try:
            new, plan = await _replace(pool, old, request, host, launch, mutation, force=params.force)
        finally:
            del pool.creating[task]
            pool.restart_ended(handle)
        await new.saver.save_record()
        return new, plan

    # The task is the pool's: the caller may well be one of the processes that `force` ends.
    task = pool.restarting[handle] = pool.tasks.start(owned())
    pool.creating[task] = mutation
    new, plan = await asyncio.shield(task)
    warnings += [*await create.first_look(pool, new, plan, params.caller), *_namesakes(pool, new.record)]
    return RestartResult(new.describe(), new.record.start_offset, warnings)


def _same_id(mutation: Mutation, other: Mutation | None) -> bool:
    return other is not None and (other.credential, other.id) == (mutation.credential, mutation.id)


def _is_repeat(mutation: Mutation | None, record: Record) -> bool:
    earlier = [other for other in record.restarts if mutation and _same_id(mutation, other)]
    if mutation and earlier and earlier != [mutation]:
        raise OrcaError(
            "invalid_argument",
            f"clientMutationId {mutation.id!r} restarted {record.handle} with other parameters. "
            "Use a new id.",
        )
    return bool(earlier)


def _refuse_if_busy(pool: Pool, terminal: Terminal, *, force: bool) -> None:
    handle = terminal.record.handle
    if handle in pool.restarting:
        raise OrcaError("terminal_busy", f"{handle} is already being restarted.", reason="restarting")
    if terminal.life.running and not force:
        raise OrcaError(
            "terminal_busy",
            f"{handle} is running. To end all its processes and start it again, use force.",
            reason="running",
        )


def _namesakes(pool: Pool, record: Record) -> list[str]:
    return [
        f"{other.record.handle} is running under the same title, which is now ambiguous. Rename or close one."
        for other in pool
        if record.title and other.record.title == record.title and other.life.running
        if other.record is not record
    ][:1]


async def _replace(
    pool: Pool,
    old: Terminal,
    request: LaunchRequest,
    host: Host,
    launch: StoredLaunch,
    mutation: Mutation | None,
    *,
    force: bool,
) -> tuple[Terminal, LaunchPlan]:
    if force:  # a rehearsal, so that nothing is ended for a launch that cannot start
        await _prepare(pool, request, host)
    async with old.restarting():
        if force:
            await old.end_processes()
        plan = await _prepare(pool, request, host)
        sends, prompts, runs = old.sends.entries, old.prompts.entries, old.runs.give_up()
        record = _carried_on(old.record, create.record_for(request, plan, old.record.mutation), mutation)
        # Its agent may have reported a conversation with its last breath.
        launch = replace(
            launch, shell=launch.shell or create.shell_of(plan), conversation=old.launch.conversation
        )
        contents, left = await asyncio.to_thread(
            restore.continued,
            record,
            launch,
            old.output.screen.freeze(),
            old.output.ring.frozen(),
            pool.limits,
            shared=pool.survives,
        )
        pty = await create.start_program(pool, request, plan, contents)
    await old.retire(left)
    record.title = old.record.title  # it may have been renamed meanwhile
    new = pool.add(contents._replace(commands=old.commands), pty)
    new.sends.carry_on(sends)
    new.prompts.carry_on(prompts)
    new.runs.ledger.carry_on(runs)
    return new, plan


async def _prepare(pool: Pool, request: LaunchRequest, host: Host) -> LaunchPlan:
    try:
        return await asyncio.to_thread(create.prepare, pool.store.launch_files, request, host)
    except OrcaError as error:
        cause = error.message
        if cause.startswith("terminal.shell is"):  # that setting is not what chose it this time
            cause = f"Its shell, {request.default_shell}, is no longer installed."
        raise OrcaError(error.code, f"{request.handle} was not restarted. {cause}", **error.data) from error


def _carried_on(old: Record, new: Record, mutation: Mutation | None) -> Record:
    """The record of the new program, with all that belongs to the terminal itself."""
    return replace(
        new,
        epoch=old.epoch,
        title=old.title,
        cols=old.cols,
        rows=old.rows,
        created_at=old.created_at,
        restarted_at=datetime.now(UTC),
        restarts=[*old.restarts, *filter(None, [mutation])][-_MUTATIONS_KEPT:],
    )
