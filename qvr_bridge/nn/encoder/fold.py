"""The fold: an encoder's vector for every node of a batch of terms, from the leaves up.

`FoldPlan` puts the nodes and the variables into few steps. Each step makes many vectors in one
call, mostly of one of the encoder's rules, and writes them into a `FoldWorkspace`, where later
steps read them.
"""

from __future__ import annotations

from functools import partial
from typing import Protocol

import torch
from torch import Tensor

from logic.errors import KanlogError
from qvr_bridge.nn.base.arrays import as_tensor, distinct, matrix_of
from qvr_bridge.nn.base.batch import TermBatch
from qvr_bridge.nn.base.context import Context
from qvr_bridge.nn.base.embedding import KnownWords, WordEmbedding
from qvr_bridge.nn.base.layers import Named, has_hooks
from qvr_bridge.nn.encoder.plan import FoldPlan
from qvr_bridge.nn.encoder.sharing import is_worth_sharing, without_repeats
from qvr_bridge.nn.encoder.step_kinds import StepKind, StepKinds
from qvr_bridge.nn.encoder.term_rules import Rule
from qvr_bridge.nn.encoder.workspace import Arguments, FoldWorkspace


class EncoderParts(Protocol):
    """What the fold needs of an encoder. A *sort* is the type of a node."""

    rules: Named[Rule]  # by operation
    variables: Named[Rule]  # the rules that give a new variable its vector, by its kind
    embeddings: Named[WordEmbedding]  # by sort
    widths: dict[str, int]  # by sort
    like: Tensor  # has the device and the type of the vectors
    step_kinds: StepKinds


def fold(encoder: EncoderParts, batch: TermBatch, context: Context) -> FoldWorkspace:
    """The vectors of a batch's nodes. `context` has those of the terms' free variables."""
    rules = encoder.rules.as_dict()
    # The operations whose rules read a list from the outside in, which the plan must turn round.
    attending = [name for name, rule in rules.items() if rule.mode == "attention"]
    plan = FoldPlan(batch, encoder.step_kinds, attending)
    steps = plan.steps()
    if is_worth_sharing(batch.node_count, encoder.widths.values()):
        steps = without_repeats(steps, plan, partial(_is_pure, encoder))
    workspace = FoldWorkspace(plan, steps, encoder.like)
    for step in workspace.arguments():
        kind = step.kind
        if kind.origin == "operation":
            rule = rules[kind.name]
            # A module's call only adds its hooks, and costs 2% in benchmarks/qvr_tree_lstm.py.
            vectors = rule(step) if has_hooks(rule) else rule.forward(step)
        else:
            vectors = _words_or_variables(encoder, batch, context, step)
        if vectors.shape != (step.size, kind.width):
            vectors = _as_row_for_each(vectors, kind, step.size)
        workspace.tapes[kind.width].append(vectors)
    return workspace


def _words_or_variables(
    encoder: EncoderParts, batch: TermBatch, context: Context, step: Arguments
) -> Tensor:
    """The vectors of a step of words, of vectors in their place, or of variables."""
    kind = step.kind
    vectors: Tensor
    if kind.origin == "word":
        words = KnownWords(batch.checker.words[kind.sort], batch.word_numbers(step.numbers()))
        vectors = encoder.embeddings[kind.sort](words)
    elif kind.origin == "vector":  # all those of a sort are one step
        (given,) = (given for sort, _, given in batch.vectors() if sort == kind.sort)
        vectors = matrix_of(given, kind.width, encoder.like, kind.sort)
    elif kind.origin == "binder":
        vectors = encoder.variables[kind.name](step)
    else:  # A free variable's level is its place in the context.
        by_level = context.vectors(encoder.widths, encoder.like)
        levels, which = distinct(step.levels())
        of_levels = torch.cat([by_level[level] for level in levels.tolist()])
        vectors = of_levels.index_select(0, as_tensor(which, of_levels))
    return vectors


def _is_pure(encoder: EncoderParts, kind: StepKind) -> bool:
    """Whether such a step surely gives equal subterms equal vectors."""
    match kind.origin:
        case "operation":
            return encoder.rules[kind.name].is_pure
        case "word":
            embedding = encoder.embeddings[kind.sort]
            return type(embedding) is WordEmbedding and not has_hooks(embedding)
        case "binder":
            return encoder.variables[kind.name].is_pure
    return kind.origin == "context"


def _as_row_for_each(vector: Tensor, kind: StepKind, size: int) -> Tensor:
    """The one vector that a rule gave for all the nodes of a step, as a row for each."""
    if vector.shape != (kind.width,):
        shape = tuple(vector.shape)
        raise KanlogError(
            f"the rule for {kind.name} must give width {kind.width}, and gave {shape}"
        )
    return vector.expand(size, kind.width)
