"""One implementation's half of qvr_untuned.py: nodes per CPU-second, on one thread. Prints JSON.

usage: qvr_corpus_rates.py (qvr_bridge | quivers) JOBS.json

The measures are those of qvr_throughput.py and qvr_sampling.py. The original takes one term a call,
so it is timed on the start of a batch, and its optimizer's step counts once for a whole batch.
"""

import gc
import json
import random
import statistics
import sys
import time
from functools import partial
from importlib import import_module
from itertools import accumulate
from pathlib import Path

import torch
from qvr_sampling import sampling_rate, size

SAMPLE_SECONDS = 0.3  # the original gets as many terms as it encodes in this time, or one


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(package, source, width, batches):
    batched = package != "quivers"
    loads = import_module(package if batched else "quivers.dsl").loads
    make_term = import_module(package if batched else "quivers.structural").make_term
    torch.manual_seed(0)
    module = loads(source)
    encoder, decoder = module.encoders["Read"], module.decoders["Write"]

    def build(op, *arguments):
        return make_term(op, *[each if type(each) is str else build(*each) for each in arguments])

    def encode(terms):
        return encoder(terms) if batched else torch.stack(list(map(encoder, terms)))

    def score(codes):
        if batched:
            return decoder.log_prob(items, codes)
        return torch.stack(list(map(decoder.log_prob, items, codes)))

    def nodes(forms):
        return sum(size(build(*form)) for form in forms)

    def rate(work):
        def once():
            random.shuffle(items)
            return work()

        return timed / statistics.median(once() for _ in range(runs))

    def cold(forms):
        return nodes(forms) / seconds(lambda: encode([build(*form) for form in forms]))

    def step():
        optimizer.zero_grad()
        passes = seconds(lambda: (-score(encode(items)).mean()).backward())
        return passes + seconds(optimizer.step) * timed / whole

    first, *later = batches
    runs = len(later) if batched else 1
    rates = {"sample": sampling_rate(decoder, width, batched)}
    with torch.no_grad():
        items = [build(*form) for form in first]
        if not batched:
            spent = accumulate(seconds(partial(encoder, term)) for term in items)
            del items[next((n for n, s in enumerate(spent, 1) if s > SAMPLE_SECONDS), len(items)) :]
        timed, whole = nodes(first[: len(items)]), nodes(first)
        codes = encode(items)
        rates["encode"] = rate(lambda: seconds(lambda: encode(items)))
        rates["log_prob"] = rate(lambda: seconds(lambda: score(codes)))
    optimizer = torch.optim.Adam(module.parameters(), 1e-3)
    rates["train"] = rate(step)
    with torch.no_grad():
        rates["cold"] = statistics.median(cold(batch[: len(items)]) for batch in later[:runs])
    return {name: round(value) for name, value in rates.items()}


def main(package, path):
    torch.set_num_threads(1)
    sys.setrecursionlimit(20_000)  # or the original overflows on the deep and the wide input
    jobs = json.loads(Path(path).read_text(encoding="utf-8"))
    gc.freeze()  # the other jobs' millions of lists are no part of this one's work
    print(json.dumps({name: measure(package, **job) for name, job in jobs.items()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
