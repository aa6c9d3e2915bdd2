import errno
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import click
import pytest
from click.testing import CliRunner

from logic.cli.main import main
from logic.console.app import App
from logic.files import writing
from tests.running import KANLOG


@pytest.fixture
def run(monkeypatch):
    """Run a function as a program's one command."""

    def as_command(function):
        monkeypatch.setitem(sys.modules, "one", SimpleNamespace(command=click.command(function)))
        return CliRunner().invoke(App("app", "", {"one": ("one", "")}), ["one"])

    return as_command


@pytest.mark.parametrize("command", ["coverage --help", "repl -h", "collapses", "covrage"])
def test_no_solver_starts_in_vain(command, monkeypatch):
    started = []
    monkeypatch.setattr(subprocess, "Popen", lambda *process, **_: started.append(process))
    assert CliRunner().invoke(main, command.split()).output
    assert started == []


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("command", ["--help", "collapses", "facts"])
def test_a_full_disk_on_standard_output(command):
    with open("/dev/full", "w") as full:
        done = subprocess.run([KANLOG, *command.split()], stdout=full, stderr=subprocess.PIPE)
    assert done.stderr == b"error: cannot write the output: No space left on device\n"
    assert done.returncode == 2


def test_a_closed_standard_output_is_no_error():
    done = subprocess.run([KANLOG, "collapses"], preexec_fn=lambda: os.close(1))
    assert done.returncode == 0


def test_a_reader_that_left_is_no_error_on_windows_either(run, monkeypatch):
    def write():
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("logic.console.app._WINDOWS", True)
    result = run(write)
    assert (type(result.exception), result.exit_code, result.stderr) == (SystemExit, 1, "")


def test_sigterm_leaves_no_scratch_file(run, tmp_path):
    def write():
        with writing(tmp_path / "out"):
            signal.raise_signal(signal.SIGTERM)

    before = signal.getsignal(signal.SIGTERM)
    assert run(write).exit_code == 143
    assert (os.listdir(tmp_path), signal.getsignal(signal.SIGTERM)) == ([], before)
