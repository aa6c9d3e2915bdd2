"""What the annealing of a split aims at, and the one number that it lowers to get there.

A split puts each row in training, dev or test, or *drops* it. `Sets` is the split as it is now. It
knows the sets' sizes, and the *similarity*, from 0 to 1, of training and the test set in two
respects: their frequencies of *atoms* (words) and of *compounds* (words together). A *divergence*
is 1 less a similarity. A good split drops few rows, and has like atoms but unlike compounds.

There are two measures. `Flaws` ranks finished splits, whose sets have the right sizes. `Energy`
steers the way between them, on which sizes may be wrong and a bound may be broken, at a price.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from logic.search.split.sets import Sets
from logic.search.split.task import RowPlace, SetSizes

# Energy is measured in test rows: 1 is what a row adds to the divergence if all of it is new.
# The values were tuned on GeoQuery, and tried on the corpora of benchmarks/splits.py.
#: The price of each dropped row, and what it rises by for those beyond `Aim.may_drop`.
_DROP_PRICE, _EXCESS_DROP_PRICE = 0.2, 3.0
#: How sharply a set of the wrong size, and too high an atom divergence, are punished.
_SIZE_STIFFNESS, _ATOM_STIFFNESS = 0.4, 15.0
#: How fast a target's price follows its miss. At this rate it settles in a hundredth of a run.
_PRICE_RATE = 200


class Aim(NamedTuple):
    """What the annealing is to reach."""

    sizes: SetSizes
    #: Whether the two sets' frequencies of compounds are to differ as much as they can.
    diverges: bool
    #: The highest atom divergence that is allowed, or None for any.
    atom_bound: float | None
    #: So many dropped rows count as none.
    may_drop: int


class Flaws(NamedTuple):
    """What is amiss with a split. Less is better, and each field outweighs all later ones."""

    #: By how much the atom divergence exceeds its bound.
    atom_excess: float
    #: The dropped rows beyond `Aim.may_drop`.
    excess_drops: int
    #: The similarity of the two sets' compounds, if they are to diverge. Without a bound, the atom
    #: divergence is added, or else the best test set would repeat a few rare words.
    likeness: float


NO_FLAWS = Flaws(atom_excess=0, excess_drops=0, likeness=0)


class _Target:
    """The energy that steers a quantity to its target, as in an augmented Lagrangian.

    The *miss* is the quantity less its target. A penalty grows with the square of the miss. Alone,
    it would leave the quantity a little off, so each unit of the miss also has a price, which rises
    while the quantity is too high and falls while it is too low.
    """

    def __init__(self, stiffness: float, *, is_upper_bound: bool = False) -> None:
        self._stiffness = stiffness
        #: Under an upper bound, a negative miss has no penalty, and the price is never negative.
        self._floor = 0.0 if is_upper_bound else -math.inf
        self._price = 0.0
        #: The miss after the last step that was accepted.
        self.miss = 0.0

    def rise(self, new_miss: float) -> float:
        return self._energy(new_miss) - self._energy(self.miss)

    def adjust_price(self, share_of_run: float) -> None:
        rate = _PRICE_RATE * self._stiffness
        self._price = max(self._price + rate * share_of_run * self.miss, self._floor)

    def _energy(self, miss: float) -> float:
        return self._price * miss + self._stiffness * max(miss, self._floor) ** 2


class Energy:
    """How far some `Sets` are from the aim. It watches them, and the caller changes them.

    The energy is a plain cost for like compounds and for dropped rows, plus a `_Target` for each
    set's size and one for the bound on atoms. The cost and the targets' misses are remembered from
    the last step that was accepted, so that the next can be compared with it.
    """

    def __init__(self, sets: Sets, aim: Aim) -> None:
        self._sets, self._aim = sets, aim
        self._wanted_sizes = aim.sizes.by_place()
        size_targets = [_Target(_SIZE_STIFFNESS / size) for size in self._wanted_sizes.values()]
        atom_target = _Target(_ATOM_STIFFNESS / aim.sizes.test, is_upper_bound=True)
        self._targets = [*size_targets, atom_target]
        self._cost = 0.0
        self.accept_below(math.inf)  # remember the sets as they begin

    def accept_below(self, allowed_rise: float) -> bool:
        """Accept the latest step if it raised the energy by less than this, and say if it did."""
        sizes, test_size = self._sets.sizes, self._aim.sizes.test
        flaws = self.flaws()
        cost = test_size * flaws.likeness
        cost += _DROP_PRICE * sizes[RowPlace.DROPPED] + _EXCESS_DROP_PRICE * flaws.excess_drops
        size_misses = [sizes[place] - size for place, size in self._wanted_sizes.items()]
        atom_miss = test_size * self._atom_miss()
        misses = list(zip(self._targets, [*size_misses, atom_miss], strict=True))
        rise = cost - self._cost + sum(target.rise(miss) for target, miss in misses)
        if rise >= allowed_rise:
            return False
        self._cost = cost
        for target, miss in misses:
            target.miss = miss
        return True

    def adjust_prices(self, share_of_run: float) -> None:
        """Let the prices follow the misses, over the share of the run that the last step took."""
        for target in self._targets:
            target.adjust_price(share_of_run)

    def has_right_sizes(self) -> bool:
        return all(self._sets.sizes[place] == size for place, size in self._wanted_sizes.items())

    def flaws(self) -> Flaws:
        return Flaws(
            atom_excess=max(self._atom_miss(), 0),
            excess_drops=max(self._sets.sizes[RowPlace.DROPPED] - self._aim.may_drop, 0),
            likeness=self._likeness() if self._aim.diverges else 0,
        )

    def _likeness(self) -> float:
        is_bounded = self._aim.atom_bound is not None
        atom_divergence = 0 if is_bounded else 1 - self._sets.atoms.similarity()
        return self._sets.compounds.similarity() + atom_divergence

    def _atom_miss(self) -> float:
        """The atom divergence less its bound, or 0 if there is no bound."""
        bound = self._aim.atom_bound
        return 0 if bound is None else 1 - self._sets.atoms.similarity() - bound
