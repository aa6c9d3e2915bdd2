"""Running the installed commands."""

import subprocess
import sys
from pathlib import Path

KANLOG = str(Path(sys.executable).with_name("kanlog"))


def kanlog(*arguments, status=0, **options):
    """Run the command in a process of its own, and check its exit status."""
    command = [KANLOG, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done
