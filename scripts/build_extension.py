"""Compile every .pyx file under orca_daemon, and put each module beside its source.

Only what changed is compiled again. The generated C goes to build/, which git ignores.
"""

import argparse
import contextlib
import os
from collections.abc import Sequence
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Distribution, Extension
from setuptools.command.build_ext import build_ext

PROJECT = Path(__file__).resolve().parents[1]
PACKAGE = PROJECT / "orca_daemon"


def build(target: Path, work: Path, flags: Sequence[str] = ("-g0",)) -> None:
    """Put the modules under `target`/orca_daemon, and everything else under `work`.

    `flags` are for gcc and clang. The default leaves out debug information, which is slow to produce.
    """

    class Command(build_ext):
        def build_extension(self, extension: Extension) -> None:
            if self.compiler.compiler_type != "msvc":
                extension.extra_compile_args = [*extension.extra_compile_args, *flags]
            super().build_extension(extension)

    sources = sorted(path.relative_to(PROJECT) for path in PACKAGE.rglob("*.pyx"))
    extensions = [Extension(".".join(path.with_suffix("").parts), [str(path)]) for path in sources]
    # Paths are relative, so that they make sense in a traceback and stay within Windows' limit on length.
    with contextlib.chdir(PROJECT):
        generated = cythonize(extensions, build_dir=str(work / "c"), language_level=3)
        command = Command(Distribution({"ext_modules": generated}))
        command.build_lib, command.build_temp = str(target), str(work / "objects")
        command.parallel = os.cpu_count()
        command.ensure_finalized()
        command.run()

    # A module whose source is gone would still be imported, even in place of a .py file of that name.
    for module in (target / PACKAGE.name).rglob("*"):
        source = module.relative_to(target).with_name(f"{module.name.partition('.')[0]}.pyx")
        if module.suffix in (".so", ".pyd") and source not in sources:
            module.unlink()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--into", type=Path, default=PROJECT, help="build there, and leave the sources alone")
    folder = parser.parse_args().into.resolve()
    build(folder, folder / "build")
