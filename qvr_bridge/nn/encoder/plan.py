"""The order in which an encoder folds a batch: few steps, each making many like vectors.

Every vector that the fold makes has a number: the batch's nodes come first, then its variables. Its
*stage* is above those of the vectors that it reads, its *inputs*, and the vectors of one stage and
one kind make one step. A variable reads its *annotation*: the node, such as a type, that it was
bound with.

For `Fun(Num, BoundVar(0))`, the nodes are 0, 1 and 2, and the variable is 3. The steps are:

    kind              numbers   inputs
    Num               1
    Expr from Ty      3         1           the variable, from its annotation
    Fun               0         1, 3        node 2 has no step: the variable's vector stands for it

A stage is mostly the node's height, which the checker makes greater than that of each argument, and
at a BoundVar greater than that of the variable's annotation. The exception is a *chain*: a list
that a rule with `attention` reads from the outside in. chains.py changes what its nodes read, and
then the stages are worked out anew.

The work is done for the whole batch at once, and none for each step, as a step may be small.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.base.arrays import Ints, groups, levels, stable_order
from qvr_bridge.nn.base.batch import TermBatch
from qvr_bridge.nn.encoder.chains import Chains
from qvr_bridge.nn.encoder.step_kinds import StepKind, StepKinds, kinds_of_shapes


class Steps(NamedTuple):
    """Steps in order, each after those whose vectors it reads."""

    kinds: list[StepKind]
    sizes: list[int]  # how many vectors each makes
    numbers: Ints  # of those vectors, step after step
    #: The numbers that are read: the terms' roots, which the caller reads, and then the inputs of
    #: step after step, and in each, of argument after argument.
    inputs: Ints
    #: For each number, that of the vector that stands for it. That is its own, except at a BoundVar
    #: or an index, which has its variable's, and at a chain's head, which has the chain's.
    source: Ints


class FoldPlan:
    """What each vector of a batch is made from, and when.

    `attending` lists the operations whose rules have `attention`: see chains.py.
    """

    def __init__(self, batch: TermBatch, kinds: StepKinds, attending: list[str]) -> None:
        self.batch = batch
        self._kinds, self._most_inputs = kinds.listed.copy(), kinds.most_inputs
        # These have an entry for each number.
        self.stage = batch.height
        self._kind = kinds_of_shapes(kinds, batch.checker.shapes)[batch.shape]
        self._source = np.arange(batch.node_count)
        # These have one for each input: who reads it, as which argument, and what is read. Each
        # node is an input of its parent, or of NONE. After them come the variables' annotations.
        self._reader, self._slot, self._read = batch.parent, batch.slot, self._source
        if batch.has_variables:
            self._add_variables(kinds)
            for kind_number in kinds.with_indices:
                self._split_by_variable_sorts(kind_number, kinds.widths)
        self._chains = Chains(batch, attending) if attending else None
        if self._chains is not None:
            self._turn_round(self._chains)

    def steps(self) -> Steps:
        """Sort the numbers by step, and the inputs by step and argument."""
        kinds = self._kinds
        step = self.stage * len(kinds) + self._kind  # equal within a step, and greater in the next
        step_bound = step.item(step.argmax()) + 1  # quicker than `max`
        numbers = stable_order(step, step_bound)
        if self.batch.has_variables:  # a node that refers to one needs no step
            numbers = numbers[self._kind[numbers] != NONE]
        in_order = step[numbers]
        step_kinds, sizes, start = [], [], 0
        for last in [*(in_order[1:] != in_order[:-1]).nonzero()[0].tolist(), len(numbers) - 1]:
            step_kinds.append(kinds[in_order.item(last) % len(kinds)])
            sizes.append(last + 1 - start)
            start = last + 1

        # Like inputs are in the order of their readers, and a stable sort keeps them so.
        argument = step[self._reader] * self._most_inputs + self._slot
        argument[self.batch.roots] = NONE  # so that they come first, in the terms' order
        inputs = stable_order(argument, step_bound * self._most_inputs)
        return Steps(step_kinds, sizes, numbers, self._read[inputs], self._source)

    def variable_levels(self, numbers: Ints) -> Ints:
        """For the variables with these numbers, how many variables are in scope outside each."""
        de_bruijn_levels: Ints = self.batch.variables.level[numbers - self.batch.node_count]
        return de_bruijn_levels

    def earlier_arguments(self, nodes: Ints) -> Ints:
        """For nodes at one place in their chains: each earlier node's arguments, but its last."""
        assert self._chains is not None
        earlier = self._chains.before(nodes)
        if not earlier.size:
            return earlier
        arguments: Ints = self.batch.children[self.batch.argument_places(earlier.ravel())[:, :-1]]
        return arguments.reshape(len(nodes), -1)

    def _add_variables(self, kinds: StepKinds) -> None:
        """Number the variables after the nodes, each with its annotation as its input."""
        batch, variables = self.batch, self.batch.variables
        numbers = batch.node_count + np.arange(len(variables.sort))
        is_annotated = variables.annotation != NONE
        annotation_sort = np.where(is_annotated, batch.sort[variables.annotation], NONE)
        kind = kinds.of_bound[variables.sort, annotation_sort]
        kind = np.where(variables.binder == NONE, kinds.of_free[variables.sort], kind)
        self._kind = np.concatenate([self._kind, kind])
        stage = np.where(is_annotated, batch.height[variables.annotation] + 1, 0)
        self.stage = np.concatenate([self.stage, stage])

        source = np.where(variables.link == NONE, self._source, batch.node_count + variables.link)
        self._source = np.concatenate([source, numbers])
        annotations = variables.annotation[is_annotated]
        self._reader = np.concatenate([self._reader, numbers[is_annotated]])
        self._slot = np.concatenate([self._slot, np.zeros_like(annotations)])
        self._read = np.concatenate([source, source[annotations]])

    def _split_by_variable_sorts(self, kind_number: int, widths: Mapping[str, int]) -> None:
        """Split a kind, so that each argument that is an index points at variables of one sort."""
        batch, kind = self.batch, self._kinds[kind_number]
        is_input = (self._reader != NONE) & (self._kind[self._reader] == kind_number)
        pointed_at = []  # for each index place and each of the kind's numbers, the variable's sort
        for place in kind.index_places:
            inputs = np.flatnonzero(is_input & (self._slot == place))
            variables = self._read[inputs[self._reader[inputs].argsort()]] - batch.node_count
            pointed_at.append(batch.variables.sort[variables])
        members = np.flatnonzero(self._kind == kind_number)
        for alike in groups(np.arange(len(members)), *pointed_at):
            input_sorts = list(kind.input_sorts)
            for place, sorts in zip(kind.index_places, pointed_at, strict=True):
                input_sorts[place] = batch.sort_names[sorts[alike[0]]]
            input_widths = tuple(widths[sort] for sort in input_sorts)
            split = replace(kind, input_sorts=tuple(input_sorts), input_widths=input_widths)
            self._set_apart(members[alike], split)

    def _turn_round(self, chains: Chains) -> None:
        """Have each chain read from the outside in, and find the stages that this leaves."""
        self._source = chains.outputs(self._source)
        self._read = chains.rewired(self._source[self._read])
        is_read = self._reader != NONE
        self.stage = levels(len(self._source), self._read[is_read], self._reader[is_read])
        # A rule with `attention` sees the earlier nodes of a chain, so all must have as many. If
        # those have indices, their vectors may differ in width, so each chain goes by itself.
        links, kind = chains.links, self._kind[chains.links]
        has_indices = np.array([bool(kind.index_places) for kind in self._kinds])[kind]
        chain = np.where(has_indices, chains.innermost[links], 0)
        for alike in groups(links, kind, chains.position[links], chain):
            self._set_apart(alike, self._kinds[self._kind[alike[0]]])

    def _set_apart(self, numbers: Ints, kind: StepKind) -> None:
        """Give these numbers a kind of their own, so that they share no step with others."""
        self._kind[numbers] = len(self._kinds)
        self._kinds.append(kind)
