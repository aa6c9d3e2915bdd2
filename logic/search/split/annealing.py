"""Simulated annealing over splits: it drops fewer rows, and steers the two divergences.

A *division* puts each row in training, dev or test, or drops it. It is *sound* if each held-out row
has some *part* (such as a word in a role) that is withheld from training, and nothing else amiss.
The *divergences* say how far the test set's frequencies are from training's: that of *atoms*
(words) should be low, and that of *compounds* (words together) high.

Each step either withholds a part or gives a row back to training, and moves whatever other rows
must follow. So every state is a sound split, though its sets may have the wrong sizes. The best
state that has the right sizes, and keeps to any bound on the atom divergence, is the result.
"""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from logic.search.split.greedy import Withholding
from logic.search.split.sets import Sets
from logic.search.split.task import Division, RowPlace, SetSizes, Task, dropped_in

# Energy is measured in test rows: 1 is what a row adds to the divergence if all of it is new.
# The values were tuned on GeoQuery, and tried on the corpora of benchmarks/splits.py.
_FIRST_HEAT, _LAST_HEAT = 3.0, 0.05  # the temperature falls geometrically over a run
#: The price of each dropped row, and what it rises by for those beyond `Aim.may_drop`.
_DROP_PRICE, _EXCESS_DROP_PRICE = 0.2, 3.0
#: How sharply a set of the wrong size, and too high an atom divergence, are punished.
_SIZE_STIFFNESS, _ATOM_STIFFNESS = 0.4, 15.0

#: The length of a run, in units of `Sets.work`: so much for each held-out row, within limits.
_WORK_PER_ROW, _LEAST_WORK, _MOST_WORK = 40_000, 200_000, 15_000_000
#: Several short runs find better splits than one long run, which seldom leaves its first valley.
_RUNS = 2
_STEPS_BETWEEN_REPORTS = 500


class Aim(NamedTuple):
    """What the annealing is to reach."""

    sizes: SetSizes
    #: Whether the two sets' frequencies of compounds are to differ as much as they can.
    diverges: bool
    #: The highest atom divergence that is allowed, or None for any.
    atom_bound: float | None
    #: So many dropped rows count as none.
    may_drop: int


class _Standing(NamedTuple):
    """What is amiss with a division. Less is better, and each field outweighs all later ones."""

    atom_excess: float
    excess_drops: int
    #: The similarity of the two sets' compounds. Without a bound, the atom divergence is added.
    #: Otherwise the best test set would repeat a few rare words.
    shortfall: float


def anneal(
    task: Task, corpus: Withholding, start: Division, aim: Aim, effort: int, chance: random.Random
) -> Iterator[Division]:
    """From time to time, the best division so far.

    None drops more rows than `start` does, unless `aim.may_drop` allows it. A run's length is
    counted in work and never in seconds, so that a seed gives the same result on any machine.
    """
    held_out, most_dropped = sum(aim.sizes), max(dropped_in(start), aim.may_drop)
    # Those rare enough to withhold.
    parts = [part for part, rows in corpus.holders.items() if len(rows) <= held_out + most_dropped]
    places = list(aim.sizes.by_place())
    run_length = min(max(_WORK_PER_ROW * held_out, _LEAST_WORK), _MOST_WORK)

    sets = Sets(task, corpus, start)
    best, best_standing = start, _Energy(sets, aim).standing()
    for _ in range(effort * _RUNS):
        sets.reset(start)
        energy = _Energy(sets, aim)
        done = 0.0  # the share of this run
        for step in count():
            is_perfect = not any(best_standing)  # all the fields are 0
            if done >= 1 or is_perfect:
                break
            if step % _STEPS_BETWEEN_REPORTS == 0:
                yield best
            if parts and chance.random() < 0.5:
                is_sound = sets.withhold(chance.choice(parts), chance.choice(places))
            else:
                is_sound = sets.give_back(chance)
            heat = _FIRST_HEAT * (_LAST_HEAT / _FIRST_HEAT) ** done
            # The Metropolis rule: a rise r is accepted with probability exp(-r / heat).
            allowed_rise = -heat * math.log(1 - chance.random())
            is_allowed = is_sound and sets.sizes[RowPlace.DROPPED] <= most_dropped
            if is_allowed and energy.accepts(allowed_rise):
                sets.keep_step()
                if energy.has_right_sizes() and (standing := energy.standing()) < best_standing:
                    best, best_standing = sets.places.copy(), standing
            else:
                sets.undo_step()
            energy.adjust_prices(sets.work / run_length - done)
            done = sets.work / run_length
    yield best


class _Target:
    """The energy that steers a quantity to its target, as in an augmented Lagrangian.

    A penalty grows with the square of the miss. Alone, it would leave the quantity a little off,
    so each unit also has a price, which rises while the quantity is too high.
    """

    def __init__(self, stiffness: float, *, is_upper_bound: bool = False) -> None:
        self._stiffness = stiffness
        self._floor = 0.0 if is_upper_bound else -math.inf
        self._price = 0.0
        #: By how much the quantity exceeds its target, since the last step that was kept.
        self.excess = 0.0

    def rise(self, new_excess: float) -> float:
        return self._energy(new_excess) - self._energy(self.excess)

    def adjust_price(self, share_of_run: float) -> None:
        rate = 200 * self._stiffness  # so that the price settles within a hundredth of a run
        self._price = max(self._price + rate * share_of_run * self.excess, self._floor)

    def _energy(self, excess: float) -> float:
        return self._price * excess + self._stiffness * max(excess, self._floor) ** 2


class _Energy:
    """How far the sets are from the aim, as one number that the annealing lowers.

    It is a plain cost for like compounds and for dropped rows, and a `_Target` for each demand.
    """

    def __init__(self, sets: Sets, aim: Aim) -> None:
        self._sets, self._aim = sets, aim
        self._sizes = aim.sizes.by_place()
        #: One for the size of each set, and then one for the atom divergence.
        self._targets = [_Target(_SIZE_STIFFNESS / size) for size in self._sizes.values()]
        self._targets.append(_Target(_ATOM_STIFFNESS / aim.sizes.test, is_upper_bound=True))
        self._cost = 0.0
        self.accepts(math.inf)  # takes in the sets as they begin

    def accepts(self, allowed_rise: float) -> bool:
        """Whether the latest step raised the energy by less than this. If so, it is taken in."""
        sizes, test_size = self._sets.sizes, self._aim.sizes.test
        standing = self.standing()
        cost = test_size * standing.shortfall
        cost += _DROP_PRICE * sizes[RowPlace.DROPPED] + _EXCESS_DROP_PRICE * standing.excess_drops
        excesses: list[float] = [sizes[place] - size for place, size in self._sizes.items()]
        excesses.append(test_size * self._atom_excess())
        changes = list(zip(self._targets, excesses, strict=True))
        rise = cost - self._cost + sum(target.rise(excess) for target, excess in changes)
        if rise >= allowed_rise:
            return False
        self._cost = cost
        for target, excess in changes:
            target.excess = excess
        return True

    def adjust_prices(self, share_of_run: float) -> None:
        for target in self._targets:
            target.adjust_price(share_of_run)

    def has_right_sizes(self) -> bool:
        return all(self._sets.sizes[place] == size for place, size in self._sizes.items())

    def standing(self) -> _Standing:
        return _Standing(
            atom_excess=max(self._atom_excess(), 0),
            excess_drops=max(self._sets.sizes[RowPlace.DROPPED] - self._aim.may_drop, 0),
            shortfall=self._shortfall() if self._aim.diverges else 0,
        )

    def _shortfall(self) -> float:
        is_bounded = self._aim.atom_bound is not None
        atom_divergence = 0 if is_bounded else 1 - self._sets.atoms.similarity()
        return self._sets.compounds.similarity() + atom_divergence

    def _atom_excess(self) -> float:
        bound = self._aim.atom_bound
        return 0 if bound is None else 1 - self._sets.atoms.similarity() - bound
