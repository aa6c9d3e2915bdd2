"""The four semirings, and the weights of a derivation's items in one of them.

A deduction derives items, such as the spans of a parse, from other items by weighted rules. An
item's weight is the sum over its derivations of the product of their weights, and a semiring says
what sum and product are. Under LogProb, for one, they are logsumexp and +. Items are known here
only by their numbers.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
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
    total = _sum((values - peak.nan_to_num(0.0, 0.0, 0.0)[places]).exp(), places, count)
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
    """For each item, the sum over its derivations of the product of their weights.

    Items are taken level by level. Those on or after a cycle come last, and are iterated from the
    semiring's zero until none moves by more than `tolerance`.
    """
    if not count:
        return like.new_zeros(0)
    # The store numbers the items, then a padding item of weight one, then each way's own weight.
    # A row of `factors` has the numbers whose product is one way's contribution.
    padding = count
    conclusions = np.concatenate([way.conclusions for way in ways])
    longest = max(way.premises.shape[1] for way in ways)
    premises = np.concatenate([_padded(way.premises, longest, padding) for way in ways])
    way_weights = padding + 1 + np.arange(len(conclusions))
    factors = np.column_stack([premises, way_weights])
    store = Store(padding + 1 + len(conclusions), like)
    store.put(np.array([padding]), like.new_full((1, 1), semiring.one))
    store.put(way_weights, torch.cat([way.weights for way in ways])[:, None])

    # For each way, the longest path of premises to its conclusion, or NONE on or after a cycle.
    level = levels(count + 1, premises.ravel(), conclusions.repeat(longest))[conclusions]
    for rows in groups(np.arange(len(conclusions)), np.where(level == NONE, count + 1, level)):
        items, item_of_way = np.unique(conclusions[rows], return_inverse=True)
        combine = partial(_sum_of_products, semiring, as_tensor(item_of_way, like), len(items))
        if level[rows[0]] != NONE:
            store.put(items, combine(store.joined(factors[rows]))[:, None])
            continue
        # The last group. Factors that are among its own items are read from `weights` at `index` in
        # each round, and the others are `settled`.
        is_unsettled = np.isin(factors[rows], items)
        settled = store.joined(np.where(is_unsettled, padding, factors[rows]))
        mask = as_tensor(is_unsettled, like)
        index = as_tensor(np.searchsorted(items, factors[rows]) * is_unsettled, like)
        weights = like.new_full((len(items),), semiring.zero)
        for _ in range(max_iterations):
            before, weights = weights, combine(torch.where(mask, weights[index], settled))
            if torch.allclose(weights, before, rtol=0.0, atol=tolerance):
                break
        else:
            raise LimitError(
                f"the weights on a cycle of rules have not settled after {max_iterations:,} rounds",
                hint="the rules on a cycle need weights below one; or raise the tolerance",
            )
        store.put(items, weights[:, None])
    return store.get(np.arange(count))[:, 0]


def _padded(premises: Ints, columns: int, padding: int) -> Ints:
    return np.pad(premises, ((0, 0), (0, columns - premises.shape[1])), constant_values=padding)


def _sum_of_products(
    semiring: Semiring, item_of_way: Tensor, count: int, factors: Tensor
) -> Tensor:
    return semiring.total(semiring.product(factors), item_of_way, count)
