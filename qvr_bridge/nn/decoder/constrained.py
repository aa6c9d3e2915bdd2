"""Decoding under the user's rules: the decoder proposes, and clingo judges whole batches.

The rules are ASP constraints on terms. A code is the vector that a term is decoded from, and its
beam is the list of terms, with log-probabilities, that beam search finds for it. The effort is the
widest beam to try.

A code whose proposals all fail is tried again with a wider beam. Without a random generator in the
request, a beam lists the likeliest terms first. With one, `search` ranks terms by log-probability
plus Gumbel noise (stochastic beam search, in beam.py), and the order of those ranks is that of
draws without replacement.

Samples are then exact: they follow the decoder's distribution, given that the rules pass. The first
term to pass has the highest rank of all that would pass, which makes it a draw from among those.
Which term has that rank is independent of how high the rank is, and so of whether it got into the
beam. Dropping a beam in which all fail, to draw a wider one afresh, therefore adds no bias.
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
#: At most about so many terms wait in beams to be judged, and so many verdicts are remembered.
MOST_KEPT = 2**17


class NoTermWarning(UserWarning):
    """For some code, no term that passes the rules was found within the effort."""


class RuleFilter:
    """One call's search for terms that pass. It has each distinct term judged once."""

    def __init__(self, request: Request, rules: Constraints, effort: int) -> None:
        self.request = request
        self.rules = rules
        self.effort = effort
        self._verdicts: dict[Flat, bool] = {}  # whether it passes, by the term's packed form

    def mended(self, terms: Sequence[Term | None]) -> list[Term | None]:
        """A term for each code: the one proposed if it passes, else the first found, or None."""
        verdicts = iter(self._passes([term for term in terms if term is not None]))
        mended = [term if term is not None and next(verdicts) else None for term in terms]
        failed = np.flatnonzero([term is None for term in mended])  # rows of the request's codes
        replacements = self.best(failed, width=min(WIDENING, self.effort), count=1)
        for row, passing in zip(failed.tolist(), replacements, strict=True):
            if passing:
                mended[row], _log_probability = passing[0]
        return mended

    @collector_paused()
    def best(self, code_rows: Ints, width: int, count: int) -> list[list[ScoredTerm]]:
        """For each of these distinct rows of the codes, the first `count` terms that pass.

        The beam starts with this width, and widens for the codes that still lack terms.
        """
        best: dict[int, list[ScoredTerm]] = {row: [] for row in code_rows.tolist()}
        lacking = list(best)  # the codes for which a wider beam may find more terms
        while lacking:
            beams = zip(lacking, search(self.request, np.array(lacking), width), strict=True)
            still_lacking = []
            beams_at_once = max(1, MOST_KEPT // width)
            while beam_of_code := dict(islice(beams, beams_at_once)):
                for row, passing in self._first_to_pass(beam_of_code, count).items():
                    # A wider beam may lose terms that a narrower one found.
                    best[row] = max(passing, best[row], key=len)
                    # A beam that `is_all` has every term of the decoder, so widening is no use.
                    if len(best[row]) < count and not beam_of_code[row].is_all:
                        still_lacking.append(row)
            lacking = still_lacking if width < self.effort else []
            width = min(WIDENING * width, self.effort)
        if failures := sum(not terms for terms in best.values()):
            codes = counted(failures, "code")
            message = f"no term passes the rules for {codes}, at effort {self.effort}"
            warnings.warn(message, NoTermWarning, stacklevel=2)
        return list(best.values())

    def _first_to_pass(self, beams: dict[int, Beam], count: int) -> dict[int, list[ScoredTerm]]:
        """For each code's beam, its first `count` terms that pass.

        A beam builds its terms as they are read. So the beams are read a few terms at a time, in
        rounds of one call of clingo, and few terms beyond those wanted are built or judged.
        """
        passing: dict[int, list[ScoredTerm]] = {row: [] for row in beams}
        lacking, rounds = list(beams), 0
        while lacking:
            rounds += 1
            share_of_a_call = TERMS_AT_ONCE // len(lacking)
            # A beam that keeps failing gives ever more, so n terms take about 2 * sqrt(n) rounds.
            per_beam = max(count, share_of_a_call, rounds // 2)
            read = [
                (row, scored) for row in lacking for scored in islice(beams[row].terms, per_beam)
            ]
            verdicts = self._passes([term for _, (term, _) in read])
            for (row, scored), passes in zip(read, verdicts, strict=True):
                if passes and len(passing[row]) < count:
                    passing[row].append(scored)
            not_exhausted = dict.fromkeys(row for row, _ in read)
            lacking = [row for row in not_exhausted if len(passing[row]) < count]
        return passing

    def _passes(self, terms: list[Term]) -> list[bool]:
        """Whether each term passes the rules. Only those not yet judged go to clingo."""
        signature = self.request.decoder.signature
        free_variable_sorts = self.request.context.sorts  # the terms may use these variables
        # Checking packs each term into a `Flat`, which is quicker to hash and compare.
        flats = signature.checker.check(terms, self.request.sort, free_variable_sorts)
        if len(self._verdicts) > MOST_KEPT:
            self._verdicts.clear()
        new = [flat for flat in dict.fromkeys(flats) if flat not in self._verdicts]
        broken = self.rules.violations(signature, new)  # by index in `new`
        self._verdicts |= {flat: index not in broken for index, flat in enumerate(new)}
        return [self._verdicts[flat] for flat in flats]
