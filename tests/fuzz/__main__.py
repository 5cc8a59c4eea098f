"""Fuzz the compiled modules and the checkpoint reader, under AddressSanitizer and UBSan. See docs/engine.md.

Any other argument goes to libFuzzer. Name a file to run that one input again.
"""

import argparse
import os
import shutil
import sys
from pathlib import Path

import atheris

from scripts.build_extension import PACKAGE, PROJECT, build
from tests.fuzz import corpus

WORK = PROJECT / "build/fuzz"
SECONDS_PER_INPUT = 30
MEGABYTES = 2048
MEGABYTES_PER_ALLOCATION = 256

SANITIZE = [
    *["-gline-tables-only", "-O1", "-fno-omit-frame-pointer"],
    *["-fsanitize=address,undefined,fuzzer-no-link", "-fno-sanitize-recover=all"],
    "-ftrivial-auto-var-init=pattern",  # neither sanitizer sees the use of an unset variable
    "-fno-wrapv",  # Python's own flags define signed overflow, but MSVC does not, so it must be reported
]


def build_sanitized_package():
    """Build in a copy, so that the checkout keeps its ordinary modules."""
    for outdated in (WORK / PACKAGE.name).rglob("*.py"):
        outdated.unlink()
    compiled = shutil.ignore_patterns("*.so", "__pycache__")
    shutil.copytree(PACKAGE, WORK / PACKAGE.name, ignore=compiled, dirs_exist_ok=True)
    os.environ.update(CC="clang", LDSHARED="clang -shared")
    build(WORK, WORK, SANITIZE)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__, allow_abbrev=False)
    parser.add_argument("--seconds", type=int, default=60, help="how long to search (default: 60)")
    parser.add_argument(
        "--compare-every",
        type=int,
        choices=range(1, 1001),
        default=2,
        metavar="N",
        help="require the Python engine's results for one input in N (default: 2)",
    )
    options, rest = parser.parse_known_args()

    build_sanitized_package()
    for folder in "corpus", "findings":
        (WORK / folder).mkdir(exist_ok=True)
    corpus.write_dictionary(WORK / "dictionary")
    corpus.write_seeds(WORK / "seeds")
    replaying = any(not argument.startswith("-") for argument in rest)
    arguments = [
        *[f"-max_total_time={options.seconds}", "-max_len=4096", f"-timeout={SECONDS_PER_INPUT}"],
        *[f"-rss_limit_mb={MEGABYTES}", f"-malloc_limit_mb={MEGABYTES_PER_ALLOCATION}"],
        *[f"-dict={WORK}/dictionary", f"-artifact_prefix={WORK}/findings/", "-print_final_stats=1"],
        "-entropic_scale_per_exec_time=1",  # prefer to mutate inputs that run quickly
        *["-print_funcs=0", *rest, *([] if replaying else [WORK / "corpus", WORK / "seeds"])],
    ]
    env = os.environ | {
        "PYTHONPATH": f"{WORK}:{PROJECT}",
        "LD_PRELOAD": str(Path(atheris.path(), "asan_with_fuzzer.so")),
        # Python's own allocator cuts small objects from large blocks, inside which ASan sees no overrun.
        "PYTHONMALLOC": "malloc",
        # Python does not free everything when it exits.
        "ASAN_OPTIONS": "detect_leaks=0:malloc_context_size=8:quarantine_size_mb=64",
        "UBSAN_OPTIONS": "print_stacktrace=1",
        "ORCA_NO_EXTENSIONS": "",
        "ORCA_FUZZ_COMPARE_EVERY": "1" if replaying else str(options.compare_every),
    }
    sys.stdout.flush()
    os.execve(sys.executable, [sys.executable, "-P", "-m", "tests.fuzz.target", *arguments], env)


if __name__ == "__main__":
    main()
