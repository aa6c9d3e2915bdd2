"""The four semirings, and the weights of a derivation's items in one of them.

A deduction derives items, such as the spans of a parse, from other items by weighted rules. An
item's weight is the sum over its derivations of the product of their weights, and a semiring says
what sum and product are. Under LogProb, for one, they are logsumexp and +. Items are known here
only by their numbers.

Here the items 0 and 1 are axioms of weights 2 and 3, and item 2 follows from both by a rule of
weight 10:

>>> axioms = Ways(np.array([0, 1]), np.zeros((2, 0), int), torch.tensor([2.0, 3.0]))
>>> rule = Ways(np.array([2]), np.array([[0, 1]]), torch.tensor([10.0]))
>>> item_weights(SEMIRINGS["Counting"], 3, [axioms, rule], torch.empty(0), 0.0, 9).tolist()
[2.0, 3.0, 60.0]
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from logic.errors import LimitError
from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.base.arrays import Ints, as_tensor, groups, levels
from qvr_bridge.nn.base.store import Store


class Semiring(NamedTuple):
    """How weights are multiplied along a derivation, and added across derivations."""

    zero: float
    one: float
    #: The product along the last axis.
    product: Callable[[Tensor], Tensor]
    #: total(values, places, count): for each of `count` places, the sum of its values.
    total: Callable[[Tensor, Tensor, int], Tensor]
    #: The element that a learned log-weight stands for.
    from_log: Callable[[Tensor], Tensor]


def _sum(values: Tensor, places: Tensor, count: int) -> Tensor:
    return values.new_zeros(count).index_add(0, places, values)


def _max(values: Tensor, places: Tensor, count: int) -> Tensor:
    return values.new_full((count,), -math.inf).scatter_reduce(0, places, values, "amax")


def _logsumexp(values: Tensor, places: Tensor, count: int) -> Tensor:
    peak = _max(values.detach(), places, count)
    finite_peak = peak.nan_to_num(nan=0.0, posinf=0.0, neginf=0.0)
    total = _sum((values - finite_peak[places]).exp(), places, count)
    return peak + total.masked_fill(peak.isinf(), 1.0).log()  # log(0) has no finite gradient


def _any(values: Tensor, places: Tensor, count: int) -> Tensor:
    return _max(values, places, count).clamp(0.0, 1.0)


SEMIRINGS = {
    "LogProb": Semiring(-math.inf, 0.0, lambda x: x.sum(-1), _logsumexp, lambda x: x),
    "Viterbi": Semiring(-math.inf, 0.0, lambda x: x.sum(-1), _max, lambda x: x),
    "Counting": Semiring(0.0, 1.0, lambda x: x.prod(-1), _sum, torch.exp),
    "Boolean": Semiring(0.0, 1.0, lambda x: x.amin(-1), _any, torch.ones_like),
}


class Ways(NamedTuple):
    """Ways to derive items, all from the same number of premises. An axiom has none."""

    conclusions: Ints  # (ways,): the item that each derives
    premises: Ints  # (ways, premises): items
    weights: Tensor  # (ways,): each way's own, from its rule or axiom


def item_weights(
    semiring: Semiring,
    count: int,
    ways: Sequence[Ways],
    like: Tensor,
    tolerance: float,
    max_iterations: int,
) -> Tensor:
    """For each of `count` items, the sum over its derivations of the product of their weights.

    Items are taken level by level. Those on or after a cycle come last, and are iterated from the
    semiring's zero until none moves by more than `tolerance`. The result has the device and the
    type of `like`.
    """
    if not count:
        return like.new_zeros(0)
    solver = _WeightSolver(semiring, count, ways, like)
    # For each way, the longest path of premises to its conclusion, or NONE on or after a cycle.
    level = solver.levels()
    acyclic, cyclic = np.flatnonzero(level != NONE), np.flatnonzero(level == NONE)
    for same_level in groups(acyclic, level[acyclic]):
        solver.weigh_once(same_level)
    if len(cyclic):
        solver.weigh_until_settled(cyclic, tolerance, max_iterations)
    return solver.store.get(np.arange(count))[:, 0]


class _WeightSolver:
    """All the ways as one table, and the weights that are known so far.

    The `store` holds a weight for each number: first the items', then the semiring's one, and then
    each way's own. A row of `factors` has the numbers whose product is one way's contribution: its
    premises, padded with the number of one, and last its own weight.
    """

    def __init__(self, semiring: Semiring, count: int, ways: Sequence[Ways], like: Tensor) -> None:
        self.semiring = semiring
        self.like = like
        self.one = count  # the number after the items'
        self.conclusions = np.concatenate([way.conclusions for way in ways])
        longest = max(way.premises.shape[1] for way in ways)
        self.premises = np.concatenate([_padded(way.premises, longest, self.one) for way in ways])
        own_weights = self.one + 1 + np.arange(len(self.conclusions))
        self.factors = np.column_stack([self.premises, own_weights])

        self.store = Store(count + 1 + len(own_weights), like)  # of vectors of width 1
        self.store.put(np.array([self.one]), like.new_full((1, 1), semiring.one))
        self.store.put(own_weights, torch.cat([way.weights for way in ways])[:, None])

    def levels(self) -> Ints:
        """The level of each way's conclusion, in the graph from premises to conclusions."""
        targets = self.conclusions.repeat(self.premises.shape[1])
        level_of_way: Ints = levels(self.one + 1, self.premises.ravel(), targets)[self.conclusions]
        return level_of_way

    def weigh_once(self, ways: Ints) -> None:
        """Weigh the items that these ways conclude. All their premises have weights already."""
        items, item_of_way = np.unique(self.conclusions[ways], return_inverse=True)
        products = self.semiring.product(self.store.joined(self.factors[ways]))
        weights = self.semiring.total(products, as_tensor(item_of_way, self.like), len(items))
        self.store.put(items, weights[:, None])

    def weigh_until_settled(self, ways: Ints, tolerance: float, max_iterations: int) -> None:
        """Weigh the items that these ways conclude, which may be among the ways' own premises."""
        semiring, like, factors = self.semiring, self.like, self.factors[ways]
        items, item_of_way = np.unique(self.conclusions[ways], return_inverse=True)
        # A factor that is one of these items is read anew in each round. The others are fixed.
        is_unsettled = np.isin(factors, items)
        fixed = self.store.joined(np.where(is_unsettled, self.one, factors))
        place_in_items = np.where(is_unsettled, np.searchsorted(items, factors), 0)
        is_read, places = as_tensor(is_unsettled, like), as_tensor(place_in_items, like)

        weights = like.new_full((len(items),), semiring.zero)
        conclusions = as_tensor(item_of_way, like)
        for _ in range(max_iterations):
            products = semiring.product(torch.where(is_read, weights[places], fixed))
            before, weights = weights, semiring.total(products, conclusions, len(items))
            if torch.allclose(weights, before, rtol=0.0, atol=tolerance):
                self.store.put(items, weights[:, None])
                return
        raise LimitError(
            f"the weights on a cycle of rules have not settled after {max_iterations:,} rounds",
            hint="the rules on a cycle need weights below one; or raise the tolerance",
        )


def _padded(premises: Ints, columns: int, padding: int) -> Ints:
    return np.pad(premises, ((0, 0), (0, columns - premises.shape[1])), constant_values=padding)
