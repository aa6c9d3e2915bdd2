"""This project's rates as multiples of the original's, from one run on one thread.

usage: qvr_compare.py PYTHON [SEED]

PYTHON is an interpreter that has quivers 0.25.2. Both sides run qvr_throughput.py, in terms per
CPU-second, and qvr_sampling.py, in nodes per CPU-second.
"""

import json
import subprocess
import sys
from pathlib import Path


def rates(python, package, scripts, argument):
    """What some scripts measure of one implementation, by workload and measure."""
    found = {}
    for script in scripts:
        command = [python, Path(__file__).with_name(script), package, argument]
        for workload, figures in json.loads(subprocess.check_output(command)).items():
            found |= {(workload, measure): rate for measure, rate in figures.items()}
    return found


def main(python, seed="0"):
    scripts = ("qvr_throughput.py", "qvr_sampling.py")
    ours = rates(sys.executable, "qvr_bridge", scripts, seed)
    original = rates(python, "quivers", scripts, seed)
    print(f"{'workload':9}{'measure':9}{'original':>10}{'kanlog':>11}{'ratio':>7}")
    for key in sorted(ours):
        ratio = ours[key] / original[key]
        print(f"{key[0]:9}{key[1]:9}{original[key]:10,}{ours[key]:11,}{ratio:7.0f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
