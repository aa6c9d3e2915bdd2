"""Which collapses to try. There are millions, so each sample climbs from the best of a few.

These are proposals: the gates judge each one, and the rules choose among them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain, combinations

from logic.search.fit.identifications import (
    LAST,
    Candidate,
    Identification,
    Menu,
    combined,
    subjects,
)
from logic.search.fit.judge import Judge, case_of
from logic.search.fit.samples import Results, Sample

#: The cases that a sample tries before it looks again at which is best.
_AT_ONCE = 3
#: Up to so many categories, each case is tried with every choice of them.
_FEW_CATEGORIES = 5
_BASES = (Candidate(), Candidate([LAST]))


class Climb:
    """The search for one model. No sample's path depends on the results that it leaves out."""

    def __init__(
        self, menu: Menu, judge: Judge, results: Results, report: Callable[[str], object]
    ) -> None:
        self._menu, self._judge, self._results, self._report = menu, judge, results, report
        words = menu.categories
        sizes = range(len(words) + 1) if len(words) <= _FEW_CATEGORIES else (0, len(words))
        self._choices = [Candidate(some) for n in sizes for some in combinations(words, n)]
        self._steps = [*menu.repeats, *menu.merges, *menu.files]
        self._promise = cache(self._gain)
        #: Every candidate that some sample has tried.
        self.tried: set[Candidate] = set()

    def search(self, samples: Sequence[Sample], tries: int) -> dict[Sample, Candidate]:
        """Each sample's best after the opening and so many more cases, or a third for a fold."""
        opening = self._opening()
        self._hear(opening)
        best = self._results.choose(dict.fromkeys(samples, self._results.distinct(opening)))
        return self._climb(best, set(map(case_of, opening)), tries)

    def choose_again(self, samples: Sequence[Sample]) -> dict[Sample, Candidate]:
        """Each sample's best of what has been tried, with its own choice of categories."""
        best = self._results.choose(dict.fromkeys(samples, self._results.distinct(self.tried)))
        return self._climb(best, set(), 0)

    def settle(self) -> tuple[Candidate, dict[Identification, Candidate]]:
        """The best of all for the whole, and what is left of it without each identification.

        None of those is as good, so every identification earns its place.
        """
        whole = self._results.whole
        while True:
            best = self.choose_again([whole])[whole]
            without = {each: best - {each} for each in best}
            if self.tried.issuperset(without.values()):
                return best, without
            self._hear(list(without.values()))

    def _opening(self) -> list[Candidate]:
        """Whole paths and last labels, each with any one step, and all repeats at once."""
        steps = [(), *((each,) for each in self._steps), self._menu.repeats]
        starts = {combined(*base, *step) for base in _BASES for step in steps}
        merged = self._choices[-1]
        demanding = [start | merged for start in starts if subjects(start, "compound")]
        return [*chain.from_iterable(map(self._variants, starts)), *demanding]

    def _climb(
        self, best: dict[Sample, Candidate], opened: set[Candidate], tries: int
    ) -> dict[Sample, Candidate]:
        asked = {sample: set[Candidate]() for sample in best}
        climbing = list(best)
        while climbing:
            among, before = {}, {sample: (best[sample], len(asked[sample])) for sample in climbing}
            for sample in climbing:
                here, own = best[sample], asked[sample]
                allowed = tries if sample == self._results.whole else (tries + 2) // 3
                room = min(_AT_ONCE, allowed - len(own))
                moves = list(self._moves(sample, here)) if tries else []
                cases = dict.fromkeys(map(case_of, moves))
                own.update(
                    [case for case in cases if case not in own and case not in opened][:room]
                )
                moves += (here ^ {category} for category in self._menu.categories)
                heard = opened | own | {case_of(here)}
                near = (move for move in moves if case_of(move) in heard)
                among[sample] = [here, *chain.from_iterable(map(self._variants, near))]
            self._hear([*chain.from_iterable(among.values())])
            best |= self._results.choose(among)
            climbing = [s for s in climbing if (best[s], len(asked[s])) != before[s]]
        return best

    def _moves(self, sample: Sample, here: Candidate) -> Iterator[Candidate]:
        """The candidates one step away, the likeliest to be better first.

        To save time, a fold takes only the steps that helped it in the opening.
        """
        base = here & {LAST}
        steps = sorted(self._steps, key=lambda step: -self._promise(sample, base, step))
        promising = [step for step in steps if self._promise(sample, base, step) > 0]
        words = here.intersection(self._menu.categories)
        yield combined(*here ^ {LAST})
        # A file may take the place of all that was done to addresses, as LAST does.
        kept = [each for each in here if each.kind not in ("last", "repeats", "merge")]
        yield from (combined(*kept, file) for file in self._menu.files if file.kind == "file")
        yield from (combined(*here, step) for step in promising)
        yield from (here ^ {category} for category in self._menu.categories)
        if sample == self._results.whole:
            yield combined(*here - {LAST}, *self._menu.repeats)
            yield from (here - {each} for each in sorted(here - words))
            # A step that does nothing alone may do much beside a rule file, or one on its label.
            labels = {label for each in here - words for label in each.subjects}
            steps.sort(
                key=lambda step: step not in self._menu.files and labels.isdisjoint(step.subjects)
            )
            yield from (combined(*here, step) for step in steps)

    def _gain(self, sample: Sample, base: Candidate, step: Identification) -> float:
        """What a step did in the opening."""

        def best(candidates: list[Candidate]) -> float:
            return max(sum(self._results.recalls(sample, each)) for each in candidates)

        if step.kind == "compound":
            plain = (base, base | self._choices[-1])
            return max(best([each | {step}]) - best([each]) for each in plain)
        return best(self._variants(combined(*base, step))) - best(self._variants(base))

    def _variants(self, candidate: Candidate) -> list[Candidate]:
        """The candidate, and some with other categories that cost nothing more."""
        if subjects(candidate, "compound"):
            return [candidate]
        return [candidate, *map(case_of(candidate).union, self._choices)]

    def _hear(self, candidates: Sequence[Candidate]) -> None:
        self.tried.update(candidates)
        self._report(f"trying {len(self.tried):,} collapses")
        self._judge.hear(candidates)
