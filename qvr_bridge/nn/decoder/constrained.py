"""Decoding under the user's rules: the decoder proposes, and clingo judges whole batches.

The rules are ASP constraints on terms. A code is the vector that a term is decoded from, and its
beam is the list of terms, with log-probabilities, that beam search finds for it. The effort is the
widest beam to try.

A code whose proposals all fail is tried again with a wider beam. The first term to pass among draws
without replacement is a draw from the decoder's distribution given the rules, and which term it is
does not depend on how soon it comes. So samples are exact, and no try is spent twice on one term.
"""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from itertools import islice

import numpy as np

from logic.gc_pause import collector_paused
from qvr_bridge.checking.faults import counted
from qvr_bridge.checking.flat import Flat
from qvr_bridge.constraints import Constraints
from qvr_bridge.nn.base.arrays import Ints
from qvr_bridge.nn.decoder.beam import Beam, ScoredTerm, search
from qvr_bridge.nn.decoder.request import Request
from qvr_bridge.terms import Term

#: The widest beam that is tried, unless the caller says otherwise.
EFFORT = 1024
WIDENING = 8  # each try's beam is this many times as wide as the last
#: Starting clingo costs about as much as judging this many terms.
TERMS_AT_ONCE = 16
#: At most about so many drafts wait to be judged, and so many verdicts are remembered.
MOST_KEPT = 2**17


class NoTermWarning(UserWarning):
    """For some code, no term that passes the rules was found within the effort."""


class RuleFilter:
    """One call's search for terms that pass. It has each distinct term judged once."""

    def __init__(self, request: Request, rules: Constraints, effort: int) -> None:
        self.request, self.rules, self.effort = request, rules, effort
        self._verdicts: dict[Flat, bool] = {}  # whether it passes, by the term's packed form

    def mended(self, terms: Sequence[Term | None]) -> list[Term | None]:
        """A term for each code: the one proposed if it passes, else the first found, or None."""
        verdicts = iter(self._passes([term for term in terms if term is not None]))
        mended = [term if term is not None and next(verdicts) else None for term in terms]
        failed = np.flatnonzero([term is None for term in mended])  # rows of the request's codes
        replacements = self.best(failed, width=min(WIDENING, self.effort), count=1)
        for row, scored in zip(failed.tolist(), replacements, strict=True):
            mended[row] = scored[0][0] if scored else None
        return mended

    @collector_paused()
    def best(self, code: Ints, width: int, count: int) -> list[list[ScoredTerm]]:
        """For each of these rows of the request's codes, the first `count` terms that pass.

        The beam starts with this width, and widens for the codes that still lack terms.
        """
        results: list[list[ScoredTerm]] = [[] for _ in code]
        lacking = list(range(len(code)))  # places in `code` and in `results`
        while lacking:
            beams = zip(lacking, search(self.request, code[lacking], width), strict=True)
            still_lacking = []
            # Some of the beams at a time, by their place.
            while part := dict(islice(beams, max(1, MOST_KEPT // width))):
                for row, passing in self._first_to_pass(part, count).items():
                    # A wider beam may lose terms that a narrower one found.
                    results[row] = max(passing, results[row], key=len)
                    # A beam that `is_all` has every term of the decoder, so widening is no use.
                    if len(results[row]) < count and not part[row].is_all:
                        still_lacking.append(row)
            lacking = still_lacking if width < self.effort else []
            width = min(WIDENING * width, self.effort)
        if missing := results.count([]):
            message = (
                f"no term passes the rules for {counted(missing, 'code')}, at effort {self.effort}"
            )
            warnings.warn(message, NoTermWarning, stacklevel=2)
        return results

    def _first_to_pass(self, beams: dict[int, Beam], count: int) -> dict[int, list[ScoredTerm]]:
        """The first terms of each beam that pass. Few beyond those are built or judged."""
        passing: dict[int, list[ScoredTerm]] = {row: [] for row in beams}
        lacking, rounds = list(beams), 0
        while lacking:
            rounds += 1  # a beam that keeps failing gives more terms to each round
            per_beam = max(count, TERMS_AT_ONCE // len(lacking), rounds // 2)
            taken = [(row, pair) for row in lacking for pair in islice(beams[row].terms, per_beam)]
            verdicts = self._passes([term for _, (term, _) in taken])
            for (row, pair), passes in zip(taken, verdicts, strict=True):
                if passes and len(passing[row]) < count:
                    passing[row].append(pair)
            not_exhausted = dict.fromkeys(row for row, _ in taken)
            lacking = [row for row in not_exhausted if len(passing[row]) < count]
        return passing

    def _passes(self, terms: list[Term]) -> list[bool]:
        signature, context = self.request.decoder.signature, self.request.context.sorts
        flats = signature.checker.check(terms, self.request.sort, context)  # quicker to compare
        if len(self._verdicts) > MOST_KEPT:
            self._verdicts.clear()
        new = [flat for flat in dict.fromkeys(flats) if flat not in self._verdicts]
        broken = self.rules.violations(signature, new)  # by place in `new`
        self._verdicts |= {flat: place not in broken for place, flat in enumerate(new)}
        return [self._verdicts[flat] for flat in flats]
