"""The order in which an encoder folds a batch: few steps, each applying one rule to many nodes.

A node's level is above those of its arguments, so all the nodes of one level that have one
operation make one step. A variable gets its vector in a step of its own, after its annotation and
before any node in its scope. Each vector has a number: the nodes come first, then the variables.

`FoldPlan` only does arithmetic on these numbers, over the arrays of a `TermBatch`. There `symbol`
is a node's operation (negative for a word, vector, variable or index), `link` is the variable that
a node refers to, and `annotation` is the node, such as a type, that a variable was bound with.
`batch.level` has an entry for each variable: its de Bruijn level, the count of variables outside
it. That is unrelated to a node's level.

A rule with `attention` reads a list from the outside in, so `_Chains` turns such lists round.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.base.arrays import Ints, groups, levels
from qvr_bridge.nn.base.batch import TermBatch
from qvr_bridge.signature import VariableKind


class FoldStep(NamedTuple):
    """One call of one rule."""

    rule: str | VariableKind  # an operation's name, or the kind of the variables that it makes
    sort: str  # of its results
    numbers: Ints  # of the vectors that it gives
    inputs: Ints  # for each of those, a row with the numbers of the vectors that it reads
    #: For each index argument, by its place, the sort of the variable that it points at.
    variable_sorts: Mapping[int, str]


class FoldPlan:
    """The steps for a batch. `attending` lists the operations whose rules have `attention`.

    `source` gives the number of each node's vector. That is the node's own, except at an occurrence
    of a variable, and at the head of an attention chain, whose parent reads the chain's last step.
    """

    def __init__(self, batch: TermBatch, context_size: int, attending: list[int]) -> None:
        self.batch = batch
        self.node_count = len(batch.symbol)
        self.count = self.node_count + len(batch.level)
        self.source = np.arange(self.node_count)
        if len(batch.level):
            self.source = np.where(batch.link == NONE, self.source, self.node_count + batch.link)
        # The outermost `context_size` variables of each term come from the caller, with vectors.
        self._bound = np.flatnonzero(batch.level >= context_size)  # the variables that binders make
        self._chains = _Chains(batch, attending) if attending else None
        if self._chains is None:
            self._inputs = self.source[batch.children]  # parallel to `batch.children`
            self._level = batch.height
        else:
            self._inputs = self._chains.rewire(self.source)
            self._level = self._levels_by_inputs()

    def steps(self) -> Iterator[FoldStep]:
        batch = self.batch
        has_indices = any(sort.kind == "index" for sort in batch.checker.signature.sorts.values())
        for numbers in self._groups():
            if numbers[0] >= self.node_count:
                yield from self._variable_steps(numbers)
                continue
            operation = batch.operations[batch.symbol[numbers[0]]]
            # (nodes, arity): where each node's arguments are in `batch.children`.
            places = batch.first_child[numbers, None] + np.arange(len(operation.arguments))
            step = FoldStep(operation.name, operation.result, numbers, self._inputs[places], {})
            if has_indices:
                yield from self._by_variable_sorts(step, batch.children[places])
            else:
                yield step

    def variable_levels(self, numbers: Ints) -> Ints:
        """The de Bruijn levels of the variables with these numbers."""
        levels_of_variables: Ints = self.batch.level[numbers - self.node_count]
        return levels_of_variables

    def earlier_arguments(self, links: Ints) -> Ints:
        """For links at one place in their chains: each earlier link's arguments, but its last."""
        assert self._chains is not None
        earlier = self._chains.before(links)
        if not earlier.size:
            return earlier
        places = self.batch.argument_places(earlier.ravel())[:, :-1]
        return self._inputs[places].reshape(len(links), -1)

    def _groups(self) -> Iterator[Ints]:
        """The numbers of each step. They agree on a turn, a rule, and what else a rule sees."""
        batch = self.batch
        nodes = np.flatnonzero(batch.symbol >= 0)
        # `groups` sorts by the first key, the turn, so the steps come in an order that can be run.
        keys = [2 * self._level[nodes] + 1, batch.symbol[nodes]]
        if self._chains is None and not len(self._bound):
            return groups(nodes, *keys)
        keys.append(np.zeros_like(nodes) if self._chains is None else self._chains.position[nodes])
        # Nodes have the odd turns, and variables the even one after their annotation's.
        annotation = batch.annotation[self._bound]
        is_annotated = annotation != NONE
        ready = self._level if self._chains is None else self._level[self.source]
        variable_keys = [
            np.where(is_annotated, 2 * ready[annotation] + 2, 0),
            batch.variable_sort[self._bound],
            np.where(is_annotated, batch.sort[annotation], NONE),
        ]
        numbers = np.concatenate([nodes, self.node_count + self._bound])
        return groups(numbers, *map(np.concatenate, zip(keys, variable_keys, strict=True)))

    def _variable_steps(self, numbers: Ints) -> Iterator[FoldStep]:
        """The steps for variables that agree on their sort, and on their annotation's."""
        batch, variables = self.batch, numbers - self.node_count
        sort = batch.sort_names[batch.variable_sort[variables[0]]]
        annotations = batch.annotation[variables, None]  # a column of nodes, or of NONE
        if annotations[0, 0] == NONE:
            # They read nothing, so their inputs have no column.
            yield FoldStep(VariableKind(sort, None), sort, numbers, annotations[:, :0], {})
        else:
            kind = VariableKind(sort, batch.sort_names[batch.sort[annotations[0, 0]]])
            step = FoldStep(kind, sort, numbers, self.source[annotations], {})
            yield from self._by_variable_sorts(step, annotations)

    def _by_variable_sorts(self, step: FoldStep, arguments: Ints) -> Iterator[FoldStep]:
        """Split a step so that each index argument points at variables of one sort."""
        batch, sorts = self.batch, self.batch.checker.signature.sorts
        places = [
            place
            for place, sort in enumerate(batch.sort[arguments[0]].tolist())
            if sorts[batch.sort_names[sort]].kind == "index"
        ]
        if not places:
            yield step
            return
        # (rows of the step, index arguments): the sort of the variable that each points at.
        pointed_at = batch.variable_sort[batch.link[arguments[:, places]]]
        for rows in groups(np.arange(len(arguments)), *pointed_at.T):
            names = [batch.sort_names[sort] for sort in pointed_at[rows[0]]]
            yield step._replace(
                numbers=step.numbers[rows],
                inputs=step.inputs[rows],
                variable_sorts=dict(zip(places, names, strict=True)),
            )

    def _levels_by_inputs(self) -> Ints:
        """A level for each number, above those of all the vectors that it reads."""
        batch = self.batch
        annotated = np.flatnonzero(batch.annotation != NONE)
        return levels(
            self.count,
            np.concatenate([self._inputs, self.source[batch.annotation[annotated]]]),
            np.concatenate([batch.parent[batch.children], self.node_count + annotated]),
        )


class _Chains:
    """The attention chains of a batch: runs of links, each the last argument of the one before.

    In `More("a", More("b", Stop))` the links are the two More nodes, the head is the outer one,
    and the end is Stop.
    """

    def __init__(self, batch: TermBatch, attending: list[int]) -> None:
        self.batch = batch
        node_count = len(batch.symbol)
        self.links = links = np.flatnonzero(np.isin(batch.symbol, attending))
        arities = np.array([len(operation.arguments) for operation in batch.operations])
        # For each link, where its last argument is in `batch.children`.
        self._last_place = batch.first_child[links] + arities[batch.symbol[links]] - 1
        tails = batch.children[self._last_place]
        continues = batch.symbol[tails] == batch.symbol[links]
        # A head is a link that continues no other.
        self._heads = np.setdiff1d(links, tails[continues])

        # Each link points at the next, and the pointers jump until all reach their innermost link.
        innermost = np.arange(node_count)
        innermost[links[continues]] = tails[continues]
        while ((further := innermost[innermost]) != innermost).any():
            innermost = further
        self._innermost = innermost

        head_by_innermost = np.zeros(node_count, np.int64)
        head_by_innermost[innermost[self._heads]] = self._heads
        #: For each link, how many come before it in its chain.
        self.position = np.zeros(node_count, np.int64)
        self.position[links] = batch.depth[links] - batch.depth[head_by_innermost[innermost[links]]]
        self._in_order = links[np.lexsort((links, innermost[links]))]  # chain after chain
        self._place_in_order = np.zeros(node_count, np.int64)
        self._place_in_order[self._in_order] = np.arange(len(links))

    def rewire(self, source: Ints) -> Ints:
        """Turn each chain round, changing `source`, and return what each argument then reads.

        The head's last argument reads the chain's end, and each later link's reads the link before.
        """
        batch, links = self.batch, self.links
        source[self._heads] = self._innermost[self._heads]
        inputs: Ints = source[batch.children]
        ends = inputs[self._last_place[np.searchsorted(links, self._innermost[links])]]
        inputs[self._last_place] = np.where(self.position[links] > 0, batch.parent[links], ends)
        return inputs

    def before(self, links: Ints) -> Ints:
        """For links at one position, a row with the links before each in its chain."""
        position = self.position[links[0]]
        return self._in_order[self._place_in_order[links, None] + np.arange(-position, 0)]
