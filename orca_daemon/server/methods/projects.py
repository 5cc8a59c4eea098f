"""`project.*`."""

import asyncio

from orca_daemon.launch import check_project
from orca_daemon.protocol.base import Params
from orca_daemon.protocol.hosts import ProjectAddParams, ProjectList, ProjectRemoveParams, ProjectResult
from orca_daemon.server.call import Call, Handler


async def add(call: Call, params: ProjectAddParams) -> ProjectResult:
    project = await asyncio.to_thread(check_project, params, call.runtime.host)
    await call.runtime.projects.add(project)
    return ProjectResult(project)


async def list_all(call: Call, params: Params) -> ProjectList:
    return ProjectList(list(call.runtime.projects.current.values()))


async def remove(call: Call, params: ProjectRemoveParams) -> ProjectResult:
    return ProjectResult(await call.runtime.projects.remove(params.name))


HANDLERS: dict[str, Handler] = {"project.add": add, "project.list": list_all, "project.remove": remove}
