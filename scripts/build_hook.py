"""The hatch build hook that puts the web UI and the compiled modules into a wheel, and the UI into an sdist.

The daemon and the CLI must install without either. So if Node.js is missing or npm fails, the wheel has no
UI, and if the C compiler or Python's headers are missing, it is pure Python. An sdist always has the UI, so
that a wheel built from it needs no Node.js.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# A registry that cannot be reached must not hang an install for good.
STEP_TIMEOUT_SECONDS = 300
BUNDLE = "orca_daemon/server/web"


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


def compiled_modules(folder: Path) -> list[Path]:
    return [path for path in (folder / "orca_daemon").rglob("*") if path.suffix in (".so", ".pyd")]


def is_set(variable: str) -> bool:
    return os.environ.get(variable, "") not in ("", "0")


class BuildHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="orca-", ignore_cleanup_errors=True)
        if self.target_name == "wheel" and not is_set("ORCA_NO_EXTENSIONS"):
            self._add_extensions(version == "editable", build_data)
        if version == "editable" or not Path(self.root, BUNDLE, "index.html").is_file():
            self._add_web_ui(version == "editable", build_data)

    def _add_extensions(self, editable: bool, build_data: dict[str, Any]) -> None:
        target = Path(self.root if editable else self._scratch.name)
        command = [sys.executable, str(Path(self.root, "scripts/build_extension.py")), "--into", str(target)]
        if subprocess.run(command, stdin=subprocess.DEVNULL).returncode:
            if is_set("ORCA_REQUIRE_EXTENSIONS"):
                raise RuntimeError("The extension did not compile, and ORCA_REQUIRE_EXTENSIONS is set")
            self.app.display_warning("The extension did not compile. Building with the slower Python engine.")
            # The modules share C structures, so those of an earlier build must not meet some of this one.
            for module in compiled_modules(target):
                module.unlink()
            return
        build_data.update(pure_python=False, infer_tag=True)
        if not editable:
            for module in compiled_modules(target):
                build_data["force_include"][str(module)] = module.relative_to(target).as_posix()

    def _add_web_ui(self, editable: bool, build_data: dict[str, Any]) -> None:
        clients = Path(self.root, "clients")
        try:
            bundle = build_bundle(clients, Path(self._scratch.name))
        except (OSError, subprocess.SubprocessError) as error:
            if self.target_name == "sdist":
                raise RuntimeError(f"An sdist must hold the web UI, which did not build: {error}") from None
            self.app.display_warning(f"Building without the web UI: {error}")
            return
        if editable:
            shutil.copytree(bundle, clients / "web" / "dist", dirs_exist_ok=True)
        else:
            build_data["force_include"][str(bundle)] = BUNDLE

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()
