"""`projects.json`."""

from orca_daemon.protocol.errors import OrcaError
from orca_daemon.protocol.hosts import Project
from orca_daemon.protocol.local.home import Home
from orca_daemon.state.records import Records

MAX_PROJECTS = 1024


class Projects(Records[Project]):
    def __init__(self, home: Home) -> None:
        super().__init__(home.path("projects.json"), Project)

    def get(self, name: str) -> Project:
        if name not in self.current:
            raise OrcaError("project_not_found", f"No project is named {name!r}. See `orca project list`.")
        return self.current[name]

    async def add(self, project: Project) -> None:
        def edit(projects: dict[str, Project]) -> None:
            # Adding the very same project again succeeds, so that a caller can retry.
            if projects.setdefault(project.name, project) != project:
                raise OrcaError(
                    "invalid_argument",
                    f"A project named {project.name!r} already exists. Remove it, or pick another name.",
                )
            if len(projects) > MAX_PROJECTS:
                raise OrcaError("limit_exceeded", f"The limit is {MAX_PROJECTS} projects. Remove one first.")

        await self.change(edit)

    async def remove(self, name: str) -> Project:
        return await self.change(lambda projects: projects.pop(self.get(name).name))
