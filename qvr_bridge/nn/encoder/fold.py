"""The fold: an encoder's vector for every node of a batch of terms, from the leaves up.

Each vector has a number, under which a `Store` keeps it: the nodes come first, then the variables.
The leaves' vectors are looked up. The rest are made in few steps, which `FoldPlan` puts in order,
and each step calls one of the encoder's rules once for many nodes.
"""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np
from torch import Tensor

from logic.errors import KanlogError
from qvr_bridge.nn.base.arrays import Ints, distinct_rows, matrix_of
from qvr_bridge.nn.base.batch import TermBatch
from qvr_bridge.nn.base.context import Context
from qvr_bridge.nn.base.embedding import WordEmbedding
from qvr_bridge.nn.base.layers import Named
from qvr_bridge.nn.base.store import Store
from qvr_bridge.nn.encoder.plan import FoldPlan, FoldStep
from qvr_bridge.nn.encoder.term_rules import Arguments, Rule

#: Equal subterms are looked for up to this height, above which they are rare.
SHARED_HEIGHT = 3


class EncoderParts(Protocol):
    """What the fold needs of an encoder. A *sort* is the type of a node."""

    rules: Named[Rule]  # by operation
    variables: Named[Rule]  # the rules that give a new variable its vector, by its kind
    embeddings: Named[WordEmbedding]  # by sort
    widths: dict[str, int]  # by sort
    like: Tensor  # has the device and the type of the vectors


class Folded(NamedTuple):
    store: Store
    vector_of_node: Ints  # its number in the store


def fold(encoder: EncoderParts, batch: TermBatch, context: Context) -> Folded:
    """The vectors of a batch's nodes. `context` has those of the terms' free variables."""
    rules, like = encoder.rules.as_dict(), encoder.like
    # The operations whose rules read a list from the outside in, which the plan must turn round.
    attending = [
        number
        for number, operation in enumerate(batch.operations)
        if rules[operation.name].mode == "attention"
    ]
    plan = FoldPlan(batch, context.depth(), attending)
    store = Store(plan.count, like)
    # The context's variables are the outermost of every term. A variable's level, the count of
    # variables outside it, is thus its place in the context. All of one level share a vector.
    for level, vector in enumerate(context.vectors(encoder.widths, like)):
        variables = np.flatnonzero(batch.variables.level == level)
        store.put(plan.node_count + variables, vector, which=0)
    for leaves in batch.words():
        store.put(leaves.nodes, encoder.embeddings[leaves.sort](leaves.words), leaves.which)
    for sort, nodes, given in batch.vectors():
        store.put(nodes, matrix_of(given, encoder.widths[sort], like, sort))
    for step in plan.steps():
        name = str(step.rule)
        rule = encoder.variables[name] if step.makes_variables else rules[name]
        _run(rule, Arguments(store, plan, step), encoder.widths[step.sort])
    return Folded(store, plan.source)


def _run(rule: Rule, arguments: Arguments, width: int) -> None:
    """Call a rule for one step, and store what it gives."""
    store, _, step = arguments
    which = None
    if rule.is_pure:  # equal arguments give equal vectors, so each is computed once
        arguments, which = _without_repeats(arguments)
    vectors = rule(arguments)
    if vectors.shape == (arguments.size, width):
        store.put(step.numbers, vectors, which)
    elif vectors.shape == (width,):
        store.put(step.numbers, vectors[None], which=0)
    else:
        shape = tuple(vectors.shape)
        raise KanlogError(f"the rule for {step.rule} must give width {width}, and gave {shape}")


def _without_repeats(arguments: Arguments) -> tuple[Arguments, Ints | None]:
    """A step's distinct arguments, and which of them each node has, or None if none was sought."""
    store, plan, step = arguments
    # Inputs that share a row of the store are one vector. Variables must agree in level too.
    if step.makes_variables:
        kept, which = distinct_rows(*store.rows[step.inputs.T], arguments.levels())
    elif 0 < plan.batch.height.item(step.numbers[0]) <= SHARED_HEIGHT:  # at 0 it has no inputs
        kept, which = distinct_rows(*store.rows[step.inputs.T])
    else:
        return arguments, None
    numbers, inputs = step.numbers[kept], step.inputs.take(kept, axis=0)
    fewer = FoldStep(step.rule, step.sort, numbers, inputs, step.variable_sorts)
    return Arguments(store, plan, fewer), which
