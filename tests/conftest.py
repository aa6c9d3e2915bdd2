import os
import signal
from pathlib import Path

import pytest

from logic.corpus.download import COGS_HASHES, cogs_cache

DATA = Path(os.environ.get("KANLOG_DATA") or Path(__file__).resolve().parents[2] / "shared")


def pytest_configure():
    """A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Whatever reads the public corpora is slow."""
    for item in items:
        if {"shared", "cogs_files"}.intersection(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def shared():
    """The folder whose `data` holds the public corpora."""
    if not (DATA / "data").is_dir():
        pytest.skip("needs the public corpora: set KANLOG_DATA")
    return DATA


@pytest.fixture(scope="session")
def cogs_files():
    """COGS's train.tsv and gen.tsv, from that folder or from where `kanlog` downloads them."""
    for folder in (DATA / "data" / "cogs", DATA, cogs_cache()):
        if all((folder / name).is_file() for name in COGS_HASHES):
            return tuple(folder / name for name in COGS_HASHES)
    pytest.skip("needs COGS: run `kanlog coverage cogs` once, or set KANLOG_DATA")
