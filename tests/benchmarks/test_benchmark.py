"""The benchmark runs, and its checks can fail. No figure is judged here."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.agents.sandbox import installed_agents
from tests.benchmarks import report
from tests.benchmarks.bench import QUICK, Bench
from tests.benchmarks.hosts.bare import Bare
from tests.benchmarks.stream import PROMPT
from tests.benchmarks.workloads import NAMES, without_colour
from tests.support.programs import need

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark needs Linux")

ROOT = Path(__file__).parents[2]


def benchmark(*arguments):
    command = [sys.executable, "-m", "tests.benchmarks", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.mark.timeout(600)
def test_the_short_form_fills_the_page_and_leaves_the_rest(tmp_path):
    for program in ("ttyd", "tmux", "htop", "vim", "node", "chromium", "ip", "unshare", "nsenter"):
        need(program)
    installed_agents()
    original = (ROOT / "docs/performance.md").read_text()
    page = tmp_path / "performance.md"
    page.write_text(original)

    run = benchmark("--quick", "--write", page)

    assert run.returncode == 0, run.stderr
    before, after = original.partition(report.BEGIN)[0], original.partition(report.END)[2]
    assert page.read_text() == f"{before}{report.BEGIN}\n\n{run.stdout}\n{report.END}{after}"
    assert "| Orca | ttyd | terminado | tmux | bare PTY |" in run.stdout
    assert run.stdout.count("at least 0.8× ttyd") == len(NAMES)


def test_a_page_with_no_block_is_refused_before_any_work(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# Mine\n")
    run = benchmark("--write", page)
    assert (run.returncode, run.stdout, page.read_text()) == (2, "", "# Mine\n")
    assert report.BEGIN in run.stderr


def test_one_lost_byte_fails_the_run(tmp_path):
    bench = Bench(tmp_path, QUICK)
    log = bench.workloads.short("log")
    content = log.path.read_bytes()
    log.path.write_bytes(content[:50_000] + content[50_001:])
    with bench.hosts(Bare) as (host,), host.terminal() as stream:
        stream.kept = []
        log.start(stream)
        stream.until()
        with pytest.raises(AssertionError, match="lost or changed bytes"):
            log.check_bytes(stream)


def test_one_missing_line_of_scrollback_fails_the_run(tmp_path):
    log = Bench(tmp_path, QUICK).workloads.long("log")
    lines = without_colour((log.output + PROMPT).decode()).splitlines()
    log.check_lines(lines)
    del lines[-4000]
    with pytest.raises(AssertionError, match="the screen is wrong"):
        log.check_lines(lines)


def test_a_missed_target_is_marked():
    assert report.Result("Echo", 1.5, "× ttyd", "at most", 1.5).cells()[-1] == "yes"
    assert report.Result("Echo", 20, " ms", "under", 20).cells()[-1] == "**no**"
    assert report.Result("Log", 0.79, "× ttyd", "at least", 0.8).cells()[-1] == "**no**"
