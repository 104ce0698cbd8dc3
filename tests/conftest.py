"""What every test gets: LSL confined to this machine, a home of its own, the shared data and the real command."""

import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from dreamwalking.scripts.benchmarks.lsl import confine_lsl

SHARED = Path(__file__).resolve().parents[2] / "shared"
COMMAND = [sys.executable, "-m", "dreamwalking"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """liblsl reads its settings once, so they are in place before any test module is imported."""
    folder = tempfile.TemporaryDirectory()
    config.add_cleanup(folder.cleanup)
    confine_lsl(Path(folder.name))
    os.environ["OMP_NUM_THREADS"] = "1"  # two test processes share the cores
    os.environ["DREAMWALKING_HOME"] = str(Path(folder.name, "home"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("DREAMWALKING_TEST_EVERYTHING"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in this run: {report.longrepr}"
    return report


pytest_make_collect_report = pytest_runtest_makereport


def pytest_terminal_summary(terminalreporter):
    if terminalreporter.stats.get("skipped"):
        terminalreporter.write_line("Some tests were skipped. CONTRIBUTING.md says how to get what they need.")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("DREAMWALKING_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def shared():
    """The folder of real test data beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the test data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def cli():
    """Run `dreamwalking ARGUMENTS...` to its end. It must succeed, or with `fails=True` refuse without a traceback."""

    def run(*arguments, fails=False):
        done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=800)
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture
def start():
    """Start `dreamwalking ARGUMENTS...` in the background. It is killed after the test."""
    processes = []

    def run(*arguments):
        command = [*COMMAND, *map(str, arguments)]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8"))
        return processes[-1]

    yield run
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """Return `once(name, make)`: the folder that `make(folder)` fills, made once for all test processes."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root

    def get(name, make):
        with FileLock(root / f"{name}.lock"):
            if not (root / f"{name}.done").exists():
                make(root / name)
                (root / f"{name}.done").touch()
        return root / name

    return get


@pytest.fixture(scope="session")
def photo_catalogue(once, cli, shared):
    """The folder of a catalogue of the shared photos, or the one that DREAMWALKING_TEST_CATALOGUE names."""
    if built := os.environ.get("DREAMWALKING_TEST_CATALOGUE"):
        return Path(built)
    return once(
        "photo-catalogue",
        lambda out: cli("catalogue", "build", shared / "data/photos", "--out", out, "--allow-sensitive"),
    )


@pytest.fixture(scope="session")
def virtual_participant(once, shared):
    """Return `make(*options)`: the folder that the shared virtual_participant.py writes with those options."""

    def make(*options):
        tool = [sys.executable, shared / "tools/virtual_participant.py"]
        name = "virtual" + "_".join(map(str, options))
        return once(name, lambda out: subprocess.run([*tool, out, *map(str, options)], check=True))

    return make


@pytest.fixture(scope="session")
def confounds(once, shared):
    """Return `make(design)`: the files that the shared confounds.py writes."""

    def write(design, out):
        import mne

        with pytest.MonkeyPatch.context() as patch, mne.use_log_level("error"):
            patch.syspath_prepend(shared / "tools")
            patch.setattr(sys, "argv", ["", design, str(out / "runs")])
            runpy.run_path(str(shared / "tools/confounds.py"), run_name="__main__")

    def make(design):
        return sorted(once(f"confounds-{design}", lambda out: write(design, out)).glob("runs/*"))

    return make


@pytest.fixture
def lab(start, tmp_path):
    from dreamwalking.tests.lab import Lab

    lab = Lab(start, tmp_path)
    yield lab
    lab.close()
