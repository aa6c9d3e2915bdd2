"""Does training learn? Greedy exact reconstruction of held-out terms, through `kanlog-qvr train`.

usage: qvr_learning.py [list | lambda | lambda-written]...

list            every list of up to 6 of 5 notes
lambda-written  every closed lambda term of up to 8 operations and variables that the depth allows,
                under lambda_calculus.qvr as it is written
lambda          the same without the file's var_init line, so with the default one

The written var_init does not use `level`, so terms that differ only in which of two like variables
they use are twins: they have one code, and a decoder gives back at most one of them. Hence the
figures for terms without a twin, and for each bound on the size, since twins need room.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import cache
from itertools import compress, product
from pathlib import Path

import numpy as np

from qvr_bridge import Term, bound_var, load_checkpoint, make_term, resolve
from qvr_bridge.nn.training.term_lists import depths, split

CASES = Path(__file__).parents[1] / "tests" / "qvr_bridge" / "cases"
LAMBDA = (CASES / "lambda_calculus.qvr").read_text()
RUNS = {
    "list": ((CASES / "list_autoencoder.qvr").read_text(), 7, 3000),
    "lambda": (re.sub(r" *var_init.*\n", "", LAMBDA), 8, 8000),
    "lambda-written": (LAMBDA, 8, 8000),
}


def small_terms(signature, most):
    """Every closed term with at most so many nodes, not counting words."""

    @cache
    def of_size(sort, size, context):
        if vocab := signature.sorts[sort].vocab:
            return vocab if size == 0 else ()
        found = [bound_var(i) for i, s in enumerate(context) if s == sort and size == 1]
        for op in signature.productions(sort):
            inner = (*(variable.sort for variable in reversed(op.variables)), *context)
            scopes = [context] * op.first_scoped + [inner] * len(op.arguments)
            for sizes in product(range(size), repeat=len(op.arguments)):
                if sum(sizes) == size - 1:
                    choices = map(of_size, op.arguments, sizes, scopes)
                    found += [make_term(op.name, *arguments) for arguments in product(*choices)]
        return found

    return [t for size in range(most + 1) for t in of_size(signature.principal_sort, size, ())]


def size(term):
    return 1 + sum(size(argument) for argument in term.args if isinstance(argument, Term))


def held_out_figures(folder, terms):
    """How the held-out terms fare that share their code with no other, and those up to a size."""
    model = load_checkpoint(folder).requires_grad_(False)
    (encoder,), (decoder,) = model.encoders.values(), model.decoders.values()
    held_out = split(encoder.signature, terms, 0.1, 0)[1]
    exact = decoder.reconstructs(held_out, encoder(held_out)).numpy()
    codes = map(tuple, encoder.double()(terms).round(decimals=9).tolist())
    code = dict(zip(terms, codes, strict=True))
    sharing = Counter(code.values())
    alone = np.array([sharing[code[term]] == 1 for term in held_out])
    sizes = np.array(list(map(size, held_out)))
    return {
        "without_twin": alone.mean(),
        "exact_without_twin": exact[alone].mean(),
        "exact_up_to_size": {
            most: f"{exact[sizes <= most].sum()}/{(sizes <= most).sum()}"
            for most in np.unique(sizes).tolist()
        },
    }


def run(name):
    source, most, steps = RUNS[name]
    (decoder,) = resolve(source).decoders.values()
    terms = small_terms(decoder.signature, most)
    terms = list(compress(terms, (d <= decoder.depth for d in depths(decoder.signature, terms))))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.qvr").write_text(source)
        Path(folder, "a.terms").write_text("".join(f"{term}\n" for term in terms))
        train = ["train", "a.qvr", "a.terms", "-o", ".", "--steps", str(steps), "--json"]
        program = Path(sys.executable).with_name("kanlog-qvr")
        start = time.perf_counter()
        result = json.loads(subprocess.check_output([program, *train], cwd=folder))
        result["seconds"] = round(time.perf_counter() - start)
        return result | held_out_figures(folder, terms)


if __name__ == "__main__":
    for name in sys.argv[1:] or RUNS:
        print(name, json.dumps(run(name)), flush=True)
