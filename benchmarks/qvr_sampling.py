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


def main(package, seed="0"):
    batched = package != "quivers"
    loads = import_module(package if batched else "quivers.dsl").loads
    torch.set_num_threads(1)
    torch.manual_seed(int(seed))

    @torch.no_grad()
    def measure(source):
        decoder = loads(source).decoders["Dec"]
        decoder.sample(torch.zeros((BATCH, DIM) if batched else DIM))
        nodes = seconds = 0
        while seconds < SECONDS:
            codes = 0.1 * torch.randn(BATCH, DIM)
            start = time.process_time()
            terms = decoder.sample(codes) if batched else list(map(decoder.sample, codes))
            seconds += time.process_time() - start
            nodes += sum(map(size, terms))
        return {"sample": round(nodes / seconds)}

    print(json.dumps({"lambda": measure(LAMBDA), "list": measure(LIST)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
