"""Equal subterms of a large batch, whose vector is made only once.

Two vectors of one step are equal if the step is *pure*, with no noise such as dropout, and they
are made from equal inputs, or from the same word or level. The first then stands for the second,
which leaves its step. The rest stay in order, so that rounding cannot depend on how a process has
numbered its words.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np

from qvr_bridge.nn.base.arrays import Ints, first_equal_rows
from qvr_bridge.nn.encoder.plan import FoldPlan, Steps
from qvr_bridge.nn.encoder.step_kinds import StepKind

#: Looking for equal subterms pays in a batch of so many nodes, or of so many entries in all their
#: vectors. In a smaller one it costs more than it saves.
MANY_NODES, MANY_ENTRIES = 2000, 250_000
#: They are looked for up to this stage, above which they are rare.
LAST_SHARED_STAGE = 3


def is_worth_sharing(node_count: int, widths: Iterable[int]) -> bool:
    return node_count >= MANY_NODES or node_count * max(widths) >= MANY_ENTRIES


def without_repeats(steps: Steps, plan: FoldPlan, is_pure: Callable[[StepKind], bool]) -> Steps:
    """The same steps, each with only the first of the vectors that it would make equal."""
    first_equal = np.arange(len(steps.source))  # for each number
    start, first_input = 0, len(plan.batch.roots)
    kept_numbers, kept_inputs = [], [steps.inputs[:first_input]]
    for kind, size in zip(steps.kinds, steps.sizes, strict=True):
        numbers = steps.numbers[start : start + size]
        inputs = steps.inputs[first_input : first_input + len(kind.input_sorts) * size]
        start, first_input = start + size, first_input + len(inputs)
        is_low = kind.origin == "binder" or plan.stage.item(numbers[0]) <= LAST_SHARED_STAGE
        if is_low and is_pure(kind):
            by_argument = first_equal[inputs].reshape(-1, size)
            firsts = numbers[first_equal_rows([*by_argument, *_payloads(plan, kind, numbers)])]
            first_equal[numbers] = firsts
            kept = (firsts == numbers).nonzero()[0]
            numbers, inputs = numbers[kept], by_argument.take(kept, axis=1).ravel()
        kept_numbers.append(numbers)
        kept_inputs.append(inputs)
    return Steps(
        steps.kinds,
        [len(numbers) for numbers in kept_numbers],
        np.concatenate(kept_numbers),
        first_equal[np.concatenate(kept_inputs)],
        first_equal[steps.source],
    )


def _payloads(plan: FoldPlan, kind: StepKind, numbers: Ints) -> list[Ints]:
    """What tells a step's vectors apart, besides their inputs."""
    if kind.origin == "word":
        return [plan.batch.word_numbers(numbers)]
    if kind.origin in ("binder", "context"):
        return [plan.variable_levels(numbers)]
    return [] if kind.input_sorts else [np.zeros_like(numbers)]
