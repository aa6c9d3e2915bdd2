"""The order in which an encoder folds a batch: few steps, each applying one rule to many nodes.

Every vector that the fold makes has a number: the batch's nodes come first, then its variables. A
node's *stage* is above those of the vectors that it reads, and the nodes of one stage that have one
operation make one step. A variable gets its vector in a step of its own, just after its
*annotation*: the node, such as a type, that it was bound with.

For `Fun(Num, BoundVar(0))`, the nodes are 0, 1 and 2, and the variable is 3. The steps are:

    rule              numbers   inputs
    Num               [1]       [[]]
    Expr from Ty      [3]       [[1]]       the variable, from its annotation
    Fun               [0]       [[1, 3]]    node 2 has no step: the variable's vector stands for it

A stage is mostly the node's height, which the checker makes greater than that of each argument, and
at a BoundVar greater than that of the variable's annotation. The exception is a *chain*: a list
that a rule with `attention` reads from the outside in. chains.py changes what its nodes read, and
then the stages are worked out anew.

`FoldPlan` only does arithmetic on these numbers, over the arrays of a `TermBatch`.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.base.arrays import Ints, groups, levels
from qvr_bridge.nn.base.batch import TermBatch
from qvr_bridge.nn.encoder.chains import Chains
from qvr_bridge.signature import VariableKind


class FoldStep(NamedTuple):
    """One call of one rule."""

    rule: str | VariableKind  # an operation's name, or the kind of the variables that it makes
    sort: str  # of its results
    numbers: Ints  # of the vectors that it gives
    inputs: Ints  # for each of those, a row with the numbers of the vectors that it reads
    #: For each argument that is a bare index, by its place, the sort of the variable it points at.
    variable_sorts: Mapping[int, str]

    @property
    def makes_variables(self) -> bool:
        return not isinstance(self.rule, str)


class FoldPlan:
    """The steps for a batch.

    The outermost `context_size` variables of each term come from the caller, with their vectors.
    `attending` lists the operations whose rules have `attention`: see chains.py.
    """

    def __init__(self, batch: TermBatch, context_size: int, attending: list[int]) -> None:
        self.batch = batch
        self.count = self.node_count = len(batch.symbol)  # of all the vectors, and of the nodes
        #: The number of each node's vector. That is the node's own, except at a BoundVar or an
        #: index, which has its variable's, and at a chain's outermost node, which has the chain's.
        self.source = np.arange(self.node_count)
        self._context_size = context_size
        if batch.has_variables:
            referent = batch.variables.link  # for each node, the variable that it refers to
            self.count += len(batch.variables.sort)
            self.source = np.where(referent == NONE, self.source, self.node_count + referent)
        self._chains = Chains(batch, attending) if attending else None
        if self._chains is None:
            self._inputs = self.source[batch.children]  # the vector that each argument reads
            self._stage = batch.height
        else:
            self._inputs = self._chains.rewire(self.source)  # which changes `source` too
            self._stage = self._stages_by_inputs()

    def steps(self) -> list[FoldStep]:
        """The steps, each after those whose vectors it reads."""
        batch = self.batch
        has_indices = any(sort.kind == "index" for sort in batch.checker.signature.sorts.values())
        steps: list[FoldStep] = []
        for numbers in self._groups():
            first = numbers.item(0)
            if first >= self.node_count:
                steps += self._variable_steps(numbers)
                continue
            operation = batch.operations[batch.symbol.item(first)]
            places = batch.argument_places(numbers)
            step = FoldStep(operation.name, operation.result, numbers, self._inputs[places], {})
            if has_indices:
                steps += self._by_variable_sorts(step, batch.children[places])
            else:
                steps.append(step)
        return steps

    def variable_levels(self, numbers: Ints) -> Ints:
        """For the variables with these numbers, how many variables are in scope outside each."""
        de_bruijn_levels: Ints = self.batch.variables.level[numbers - self.node_count]
        return de_bruijn_levels

    def earlier_arguments(self, nodes: Ints) -> Ints:
        """For nodes at one place in their chains: each earlier node's arguments, but its last."""
        assert self._chains is not None
        earlier = self._chains.before(nodes)
        if not earlier.size:
            return earlier
        places = self.batch.argument_places(earlier.ravel())[:, :-1]
        inputs: Ints = self._inputs[places]
        return inputs.reshape(len(nodes), -1)

    def _groups(self) -> list[Ints]:
        """The numbers of each step. They agree on a turn, a rule, and what else a rule sees.

        `groups` sorts by its first key, the turn. Nodes have the odd turns, in order of stage, and
        a variable has the even turn after its annotation's.
        """
        batch = self.batch
        nodes = (batch.symbol >= 0).nonzero()[0]  # those that have an operation
        if self._chains is None and not batch.has_variables:
            # Only the stage and the operation matter, and one key sorts quicker than two.
            return groups(nodes, (self._stage * len(batch.operations) + batch.symbol)[nodes])
        # A rule with `attention` sees the earlier nodes of a chain, so all must have as many.
        position = np.zeros_like(nodes) if self._chains is None else self._chains.position[nodes]
        node_keys = [2 * self._stage[nodes] + 1, batch.symbol[nodes], position]

        bound = np.flatnonzero(batch.variables.level >= self._context_size)  # made by binders
        annotation = batch.variables.annotation[bound]
        is_annotated = annotation != NONE
        # An annotation may itself be a BoundVar. Its height allows for that, but a new stage must
        # be read from the vector that stands for it.
        ready_at = self._stage if self._chains is None else self._stage[self.source]
        variable_keys = [
            np.where(is_annotated, 2 * ready_at[annotation] + 2, 0),
            batch.variables.sort[bound],
            np.where(is_annotated, batch.sort[annotation], NONE),
        ]
        keys = [np.concatenate(pair) for pair in zip(node_keys, variable_keys, strict=True)]
        return groups(np.concatenate([nodes, self.node_count + bound]), *keys)

    def _variable_steps(self, numbers: Ints) -> list[FoldStep]:
        """The steps for variables that agree on their sort, and on their annotation's."""
        batch, variables = self.batch, numbers - self.node_count
        sort = batch.sort_names[batch.variables.sort[variables[0]]]
        annotations = batch.variables.annotation[variables, None]  # a column of nodes, or of NONE
        if annotations[0, 0] == NONE:
            no_inputs = annotations[:, :0]
            return [FoldStep(VariableKind(sort, None), sort, numbers, no_inputs, {})]
        kind = VariableKind(sort, batch.sort_names[batch.sort[annotations[0, 0]]])
        step = FoldStep(kind, sort, numbers, self.source[annotations], {})
        return self._by_variable_sorts(step, annotations)

    def _by_variable_sorts(self, step: FoldStep, arguments: Ints) -> list[FoldStep]:
        """Split a step so that each index argument points at variables of one sort.

        An argument of an index sort is a bare number, which may point at a variable of any sort.
        `arguments` has the step's argument nodes, laid out like its inputs.
        """
        batch, sorts = self.batch, self.batch.checker.signature.sorts
        places = [
            place
            for place, sort in enumerate(batch.sort[arguments[0]].tolist())
            if sorts[batch.sort_names[sort]].kind == "index"
        ]
        if not places:
            return [step]
        # (rows of the step, index arguments): the sort of the variable that each points at.
        pointed_at = batch.variables.sort[batch.variables.link[arguments[:, places]]]
        steps = []
        for rows in groups(np.arange(len(arguments)), *pointed_at.T):
            names = [batch.sort_names[sort] for sort in pointed_at[rows[0]]]
            sort_by_place = dict(zip(places, names, strict=True))
            steps.append(
                FoldStep(step.rule, step.sort, step.numbers[rows], step.inputs[rows], sort_by_place)
            )
        return steps

    def _stages_by_inputs(self) -> Ints:
        """A stage for each number, above those of all the vectors that it reads."""
        batch, annotation = self.batch, self.batch.variables.annotation
        annotated = np.flatnonzero(annotation != NONE)
        read = np.concatenate([self._inputs, self.source[annotation[annotated]]])
        readers = np.concatenate([batch.parent[batch.children], self.node_count + annotated])
        return levels(self.count, read, readers)
