"""The searches number the parts that the shipped rules judge, so an edit voids their proofs."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def kanlog(tmp_path_factory):
    """Runs a command in a copy of the checkout in which G2 stops nothing."""
    folder = tmp_path_factory.mktemp("edited")
    shutil.copytree(ROOT / "rules", folder / "rules")
    (folder / "logic").symlink_to(ROOT / "logic")
    gates = folder / "rules" / "gates.lp"
    assert "not supported(Signature)" in gates.read_text()
    gates.write_text(gates.read_text().replace("not supported(Signature)", "0 = 1"))

    def run(*arguments):
        command = [sys.executable, "-m", "logic", *arguments, "--json"]
        return json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)

    return run


def test_repair_claims_no_proof(kanlog):
    repair = kanlog("repair", "-c", "arg")
    assert (repair["coverage"], repair["optimal"]) == (1, False)


@pytest.mark.slow
def test_split_claims_no_proof_and_follows_the_edit(kanlog):
    none = kanlog("split", "demo", "--test-size", "5", "--passes-under", "last")
    assert (none["found"], none["optimal"]) == (False, False)
    split = kanlog("split", "demo", "--test-size", "30")
    assert split["gates"] == {"G1": 0, "G2": 0, "G3": 30, "G4": 0}
