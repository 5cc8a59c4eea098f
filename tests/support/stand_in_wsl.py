"""A daemon that plans as on Windows, and a wsl.exe that runs what it is given on this machine."""

import dataclasses
import os
import sys


def wsl_exe(arguments):
    distro_flag, _, folder_flag, folder, exec_flag, *argv = arguments
    assert (distro_flag, folder_flag, exec_flag) == ("-d", "--cd", "--exec")
    os.chdir(folder)
    os.execv(argv[0], argv)


def serve():
    from orca_cli import main
    from orca_daemon.terminals import create
    from tests.support import hosts

    def plan_launch(request, _):
        windows, params = hosts.windows(), request.params
        windows.wsl_folders.add(params.cwd)
        project = hosts.project(params.cwd, "wsl", distro="Ubuntu")
        plan = windows.plan(None, project, command=params.command, argv=params.argv)
        argv = [sys.executable, "-I", __file__, *plan.argv[1:]]
        return dataclasses.replace(plan, argv=argv, env={**os.environ, **params.env}, spawn_cwd="/")

    create.plan_launch = plan_launch
    sys.exit(main())


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        sys.path.insert(0, os.path.join(os.path.dirname(__file__), "../.."))
        serve()
    else:
        wsl_exe(sys.argv[1:])
