"""Nodes sampled per CPU-second by an untrained decoder, on one thread. Prints JSON.

usage: qvr_sampling.py (qvr_bridge | quivers) [SEED]

The signatures and batch size are those of qvr_throughput.py. The original takes one code a call.
"""

import json
import sys
import time
from importlib import import_module

import torch
from qvr_throughput import BATCH, DIM, LAMBDA, LIST

SECONDS = 1.0


def size(term):
    """Operations, words and variables."""
    if not hasattr(term, "args") or term.op == "BoundVar":
        return 1
    return 1 + sum(map(size, term.args))


@torch.no_grad()
def sampling_rate(decoder, width, batched):
    def draw():
        while True:
            codes = 0.1 * torch.randn((BATCH, width) if batched else width)
            start = time.process_time()
            try:
                drawn = decoder.sample(codes)
            except RuntimeError as error:  # the original's dead ends, which are not timed
                if "depth budget exhausted" not in str(error):
                    raise
            else:
                return time.process_time() - start, drawn if batched else [drawn]

    draw()
    nodes = seconds = 0
    while seconds < SECONDS:
        elapsed, terms = draw()
        seconds += elapsed
        nodes += sum(map(size, terms))
    return round(nodes / seconds)


def main(package, seed="0"):
    batched = package != "quivers"
    loads = import_module(package if batched else "quivers.dsl").loads
    torch.set_num_threads(1)
    torch.manual_seed(int(seed))

    def measure(source):
        return {"sample": sampling_rate(loads(source).decoders["Dec"], DIM, batched)}

    print(json.dumps({"lambda": measure(LAMBDA), "list": measure(LIST)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
