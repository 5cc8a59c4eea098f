"""From a request for a terminal to the plan of its process, on this host, in WSL or over SSH."""

import dataclasses
from collections.abc import Mapping, Sequence

import msgspec

from orca_daemon.launch import agent_hooks, checks, environment, paths, selection
from orca_daemon.launch.host import Host
from orca_daemon.launch.model import LaunchPlan, LaunchRequest, Typed
from orca_daemon.launch.runtimes import ssh, wsl
from orca_daemon.launch.runtimes.windows import arguments
from orca_daemon.launch.shells import callers_path, dialects, marks, quoting
from orca_daemon.launch.shells.detection import InstalledShell
from orca_daemon.launch.shells.first_line import FirstLine
from orca_daemon.launch.shells.leading_path import leading_program
from orca_daemon.launch.shells.scripts import as_unix_text
from orca_daemon.protocol.hosts import Project
from orca_daemon.protocol.terminals import Plan


def plan_launch(request: LaunchRequest, host: Host) -> LaunchPlan:
    params, project = request.params, request.project
    if params.command:
        params = msgspec.structs.replace(params, command=as_unix_text(params.command))
        request = dataclasses.replace(request, params=params)
    selection.check_selection(request, host)
    checks.check_params(params)
    agent_hooks.check(request)
    warnings: list[str] = []
    given = environment.given(host, params.env, request.handle, warnings)
    if project and project.runtime.kind == "ssh":
        agent_hooks.warn_if_asked(request, "over SSH", warnings)
        return _over_ssh(request, project, given, host, warnings)
    shell = selection.choose_shell(request, host, warnings)
    env = environment.whole(host, request.login, given, params.env)
    checks.check_sizes(params.argv or (), env, host)
    if shell.distro:
        env = environment.merged(host, env, wsl.shared_variables(given, env))
        agent_hooks.warn_if_asked(request, "from WSL", warnings)
        return _in_wsl(request, shell, env, host, warnings)
    if hooked := agent_hooks.plan(request, host, warnings):
        request = dataclasses.replace(request, params=msgspec.structs.replace(params, argv=hooked.argv))
        plan = _on_host(request, shell, environment.merged(host, env, hooked.env), host, warnings)
        files = {**plan.files, **hooked.files}
        return dataclasses.replace(
            plan, files=files, hooks=True, hooked_argv=hooked.argv, after_turn=hooked.after_turn
        )
    return _on_host(request, shell, env, host, warnings)


def describe_plan(plan: LaunchPlan, host: Host) -> Plan:
    return Plan(
        shell=plan.shell,
        argv=[*plan.argv, plan.command_line] if plan.command_line else list(plan.argv),
        cwd=plan.cwd,
        env={name: value for name, value in plan.env.items() if host.environ.get(name) != value},
        unset_env=sorted(environment.merged(host, host.environ, plan.env).keys() - plan.env.keys()),
        input=plan.startup.text if plan.startup else None,
        files={**plan.files, **(plan.startup.files if plan.startup else {})},
    )


def _typed(
    request: LaunchRequest,
    shell: InstalledShell,
    argv: Sequence[str] | None,
    host: Host,
    prelude: str = "",
    path: str = "",
) -> Typed | None:
    command = request.params.command
    first = FirstLine(shell.dialect, host.platform, request.folder, request.params.exit_with_command)
    if argv:
        line = first.argv(argv, keep_scrollback=request.keep_scrollback)
    else:
        line = "" if command is None else first.command(command)
    text = "; ".join(filter(None, (path and first.path_first(path), prelude, line)))
    return Typed(" " + text, first.files) if text else None


def _on_host(
    request: LaunchRequest, shell: InstalledShell, env: dict[str, str], host: Host, warnings: list[str]
) -> LaunchPlan:
    params, dialect = request.params, shell.dialect
    base = request.project.path if request.project else host.home
    cwd = paths.join(host, base, paths.expand_home(host, params.cwd or "."))
    what = "cwd" if params.cwd else "The project's folder" if request.project else "The home folder"
    paths.existing_folder(host, cwd, what)

    argv = params.argv
    if host.platform != "win32":
        # PowerShell would silently start in another folder, and run the command there.
        if dialect.is_powershell and "\\" in cwd:
            raise checks.invalid(
                f"PowerShell cannot enter {cwd[:200]!r}: it takes a backslash for a separator."
            )
        env = {"SHELL": shell.path, **env, "PWD": cwd}  # PWD keeps a path through a link as it was given
        if odd := [name for name in params.env if not environment.is_identifier(name)]:
            warnings.append(f"Some shells drop a variable with a name like {odd[0][:80]!r}.")
    elif argv:
        argv = arguments.adapt_argv(argv, shell, cwd, env, host, warnings)
    if dialect is dialects.POWERSHELL:
        env = arguments.without_pwsh_modules(env, host)

    marked = request.prompt_marks and dialect.hook is not None
    path = "" if host.platform == "win32" else params.env.get("PATH", "")
    if path and argv and dialect.source is None and "=" not in argv[0]:
        argv = ["/usr/bin/env", f"PATH={path}", *argv]
    typed_path = "" if marked or dialect.source is None else path

    startup = command_line = None
    if dialect is dialects.CMD:
        clear = dialect.clearing(keep_scrollback=request.keep_scrollback)
        line = clear + dialect.command_line(argv) if argv else (params.command or "").strip()
        command_line = arguments.cmd_arguments(line, cwd, then_exit=params.exit_with_command)
    elif dialect.is_powershell and ("[" in cwd or "]" in cwd):  # PowerShell takes them for wildcards
        startup = _typed(
            request,
            shell,
            argv,
            host,
            f"Set-Location -LiteralPath {quoting.spell_powershell(cwd)}",
            typed_path,
        )
    else:
        startup = _typed(request, shell, argv, host, path=typed_path)

    start = marks.with_marks(shell, request.folder, env, host) if marked else marks.without_marks(shell)
    last_step = callers_path.at_startup(dialect, path) if path else ""
    return LaunchPlan(
        shell=shell.name,
        dialect=dialect.name,
        argv=start.argv,
        command_line=command_line,
        spawn_cwd=host.home if dialect is dialects.CMD and paths.is_unc(cwd) else cwd,
        cwd=cwd,
        env=environment.merged(host, env, start.env),
        files={name: text + last_step for name, text in start.files.items()},
        startup=startup,
        prompt_marks=marked,
        command_marks=marked and dialect.run is not None,
        local=True,
        warnings=warnings,
    )


def _in_wsl(
    request: LaunchRequest, shell: InstalledShell, env: Mapping[str, str], host: Host, warnings: list[str]
) -> LaunchPlan:
    params = request.params
    wsl.check_program(params.argv[0] if params.argv else leading_program(params.command or "").strip("'\""))
    cwd = wsl.working_folder(params.cwd, request.project.path if request.project else host.home, shell, host)
    argv = wsl.client_argv(shell, cwd, host, prompt_marks=request.prompt_marks)
    startup = _typed(request, shell, params.argv and wsl.adapt_argv(params.argv), host)
    return _through_client(request, shell.name, "wsl", argv, cwd, env, startup, host, warnings)


def _over_ssh(
    request: LaunchRequest, project: Project, given: Mapping[str, str], host: Host, warnings: list[str]
) -> LaunchPlan:
    cwd = ssh.working_folder(request.params.cwd, project)
    argv = ssh.client_argv(request, project.runtime, cwd, given, host)
    # The caller's variables are for the far side: here, PATH or LD_PRELOAD would change the client.
    env = environment.whole(host, request.login, {"ORCA_TERMINAL": request.handle}, {})
    checks.check_sizes(argv, env, host)
    return _through_client(request, "ssh", "ssh", argv, cwd, env, None, host, warnings)


def _through_client(
    request: LaunchRequest,
    shell: str,
    dialect: str,
    argv: list[str],
    cwd: str,
    env: Mapping[str, str],
    startup: Typed | None,
    host: Host,
    warnings: list[str],
) -> LaunchPlan:
    """The plan of a shell that ssh or wsl.exe starts for us. The far side says if it takes no hook."""
    return LaunchPlan(
        shell=shell,
        dialect=dialect,
        argv=argv,
        command_line=None,
        spawn_cwd=host.home,
        cwd=cwd,
        env=env,
        files={},
        startup=startup,
        prompt_marks=request.prompt_marks,
        command_marks=request.prompt_marks,
        local=False,
        warnings=warnings,
    )
