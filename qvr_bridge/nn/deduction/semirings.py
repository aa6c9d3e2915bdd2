"""The four semirings, and the weights of a derivation's items in one of them."""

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

    conclusions: Ints
    premises: Ints
    weights: Tensor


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
    # One table for all ways. Its extra item has the weight one, and pads short lists of premises.
    most = max(way.premises.shape[1] for way in ways)
    padding = [((0, 0), (0, most - way.premises.shape[1])) for way in ways]
    premises = np.concatenate(
        [
            np.pad(w.premises, pad, constant_values=count)
            for w, pad in zip(ways, padding, strict=True)
        ]
    )
    conclusions = np.concatenate([way.conclusions for way in ways])
    own = count + 1 + np.arange(len(conclusions))
    factors = np.column_stack([premises, own])
    store = Store(count + 1 + len(own), like)
    store.put(np.array([count]), like.new_full((1, 1), semiring.one))
    store.put(own, torch.cat([way.weights for way in ways])[:, None])

    level = levels(count + 1, premises.ravel(), conclusions.repeat(most))[conclusions]
    for some in groups(np.arange(len(own)), np.where(level == NONE, count + 1, level)):
        items, places = np.unique(conclusions[some], return_inverse=True)

        def combine(values: Tensor, places: Ints = places, size: int = len(items)) -> Tensor:
            return semiring.total(semiring.product(values), as_tensor(places, values), size)

        if level[some[0]] != NONE:
            store.put(items, combine(store.joined(factors[some]))[:, None])
            continue
        looping = np.isin(factors[some], items)
        settled = store.joined(np.where(looping, count, factors[some]))
        mask = as_tensor(looping, like)
        index = as_tensor(np.searchsorted(items, factors[some]) * looping, like)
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
