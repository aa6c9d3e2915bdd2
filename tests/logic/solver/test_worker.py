import errno
import itertools
import os
import pickle
import subprocess
import sys

import psutil
import pytest

from logic.errors import KanlogError, LimitError, RuleError
from logic.solver.boot import booted_ahead
from logic.solver.engine import Engine
from logic.solver.terms import Compound, facts, quote, term
from logic.solver.worker import Limits, Worker

TEXTS = ['a "b"', "back\\slash\\", "two\nlines", "猫 🐈", "%* no *%", '"). evil("', "\t\r", ""]


def test_text_stays_text():
    engine = Engine()
    engine.ground(facts("p", [(text, Compound("", (text,))) for text in TEXTS]))
    engine.load("q", 1, list(map(quote, TEXTS)))
    assert engine.rows("p", 2) == [(text, Compound("", (text,))) for text in TEXTS]
    assert engine.rows("q", 1) == [(text,) for text in TEXTS]
    assert term(Compound("", (1,))) == "(1,)"
    for text, cause in ("a\0b", "NUL"), ("\ud800", "Unicode"):
        with pytest.raises(KanlogError, match=cause):
            quote(text)


@pytest.mark.parametrize("count", [0, 1, 499, 501, 4003, 20_001])
def test_loading_keeps_every_row(count):
    engine = Engine()
    engine.load("p", 2, [f'{n},"{n})"' for n in range(count)])
    assert sorted(engine.rows("p", 2)) == [(n, f"{n})") for n in range(count)]


def test_a_process_that_booted_ahead_is_used_or_else_ended():
    before = set(psutil.Process().children())
    with booted_ahead(2):
        spares = {child.pid for child in set(psutil.Process().children()) - before}
        worker = Worker()
        spares.remove(worker.call(os.getpid))
    assert [psutil.pid_exists(pid) for pid in spares] == [False]
    assert worker.running


def test_errors_cross_back_and_the_process_stays():
    worker = Worker()
    with pytest.raises(RuleError, match="syntax error"):
        worker.on_engine(Engine.ground, "p(")
    assert worker.call(os.getpid) != os.getpid()
    assert worker.starts == 1


def test_an_engine_that_died_is_not_replaced_by_an_empty_one():
    worker = Worker()
    worker.on_engine(Engine.ground, "p(1).")
    psutil.Process(worker.call(os.getpid)).kill()
    with pytest.raises(LimitError, match="crashed"):
        worker.on_engine(Engine.rows, "p", 1)


def test_writing_to_a_dead_process_as_on_windows(monkeypatch):
    def invalid(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    worker = Worker()
    psutil.Process(worker.call(os.getpid)).kill()
    monkeypatch.setattr(pickle, "dumps", invalid)  # it fails while the request is being written
    with pytest.raises(LimitError, match="was killed"):
        worker.on_engine(Engine.rows, "p", 1)


def test_the_memory_limit_holds_behind_a_launcher_as_on_windows(tmp_path, monkeypatch):
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit $?\n')
    launcher.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(launcher))
    worker = Worker(Limits(seconds=20, megabytes=20))
    solver = psutil.Process(worker.call(os.getpid))
    assert solver.ppid() != os.getpid()
    with pytest.raises(LimitError, match="memory limit"):
        worker.on_engine(Engine.ground, "p(0). p(N+1) :- p(N).")
    assert ended(solver)


def test_leaving_a_stream_ends_the_process():
    worker = Worker()
    stream = worker.stream(itertools.count)
    assert list(itertools.islice(stream, 3)) == [0, 1, 2]
    stream.close()
    assert not worker.running


def test_the_process_ends_with_its_caller_even_while_grounding():
    caller = (
        "import os; from logic.solver.worker import *; w = Worker();"
        "print(w.call(os.getpid), flush=True); w.on_engine(Engine.ground, 'p(0). p(N+1) :- p(N).')"
    )
    with subprocess.Popen([sys.executable, "-c", caller], stdout=subprocess.PIPE) as process:
        solver = psutil.Process(int(process.stdout.readline()))
        start = solver.memory_info().rss
        while solver.memory_info().rss < start + 2**23:
            pass
        process.kill()
    assert ended(solver)


def ended(process):
    for _ in range(200):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
            process.wait(0.05)
        except psutil.NoSuchProcess:
            return True
        except psutil.TimeoutExpired:
            pass
    process.kill()
    return False
