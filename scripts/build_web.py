"""The hatch build hook that puts the web UI into a wheel.

Without Node.js, or when npm fails, the wheel is built with no UI: the daemon and the CLI must install anyway.
"""

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# A registry that cannot be reached must not hang an install for good.
STEP_TIMEOUT_SECONDS = 300


def build_bundle(clients: Path, scratch: Path) -> Path:
    """Build in a copy, so that a developer's own node_modules is left alone. Return the bundle's folder."""
    npm, node = shutil.which("npm"), shutil.which("node")
    if not (npm and node):
        raise FileNotFoundError("Node.js and npm are not both on PATH")
    for package in ("web", "typescript"):
        shutil.copytree(
            clients / package, scratch / package, ignore=shutil.ignore_patterns("node_modules", "dist")
        )
    install = [npm, "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=1"]
    for command in (install, [node, "build.js"]):
        subprocess.run(
            command, cwd=scratch / "web", stdin=subprocess.DEVNULL, check=True, timeout=STEP_TIMEOUT_SECONDS
        )
    return scratch / "web" / "dist"


class WebBuildHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="orca-web-", ignore_cleanup_errors=True)
        clients = Path(self.root, "clients")
        try:
            bundle = build_bundle(clients, Path(self._scratch.name))
        except (OSError, subprocess.SubprocessError) as error:
            self.app.display_warning(f"Building without the web UI: {error}")
            return
        if version == "editable":
            shutil.copytree(bundle, clients / "web" / "dist", dirs_exist_ok=True)
        else:
            build_data["force_include"][str(bundle)] = "orca_daemon/server/web"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
