"""Weighted deductions and their charts.

A deduction is a set of inference rules over items, as in chart parsing. An item is a nested tuple,
such as ("span", 0, 2, ("atom", "S")). The axioms are the items that the input gives, directly or
through a lexicon, and a firing is one use of a rule on some premises. The chart has every item that
follows, and its goals are those that count as a result.

A call has two halves. The `Grounder` has clingo derive a `Forest`: the items and firings, with no
weights. `item_weights` then computes in torch each item's sum, over its derivations, of the product
of their weights. The semiring says what sum and product are.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from logic.errors import KanlogError
from qvr_bridge.checking.items import check_items, item_sort, item_term
from qvr_bridge.nn.base.arrays import as_tensor
from qvr_bridge.nn.base.distributed import with_every_parameter
from qvr_bridge.nn.base.embedding import WordEmbedding
from qvr_bridge.nn.base.layers import Named
from qvr_bridge.nn.base.modules import Declared
from qvr_bridge.nn.base.transforms import entry_point
from qvr_bridge.nn.bodies.interpreter import Namespace, Scriptable
from qvr_bridge.nn.bodies.losses import Examples, Step, open_step
from qvr_bridge.nn.bodies.values import Column, shared
from qvr_bridge.nn.deduction.grounder import ChartItem, Forest, Grounder
from qvr_bridge.nn.deduction.semirings import SEMIRINGS, Semiring, Ways, item_weights
from qvr_bridge.nn.encoder.encoder import Encoder
from qvr_bridge.resolver.declarations import DeductionSpec

WILDCARD = "_"


class Deduction(Declared, Scriptable):
    """Call it for a chart: with words if it has a lexicon, or else with (item, weight) pairs."""

    def __init__(self, spec: DeductionSpec, namespace: Namespace) -> None:
        super().__init__()
        self.spec = spec
        self.namespace = namespace
        self.new_step: Callable[[], Step]  # over the losses of its file, which come later
        self.grounder = Grounder(spec)
        #: A log-weight for each of `grounder.lexicon`. Only those of learnable entries are used.
        self.lexicon_weights = nn.Parameter(torch.zeros(len(self.grounder.lexicon)))
        self._learnable = np.array([entry.learnable for entry in self.grounder.lexicon], bool)
        #: For each learnable rule, a log-weight for each binding of its variables.
        self.rule_weights = Named(
            {
                name: WordEmbedding(1, scale=0.0)
                for name, rule in spec.rules.items()
                if rule.learnable
            }
        )

    @property
    def semiring(self) -> Semiring:
        return SEMIRINGS[self.spec.semiring]

    @entry_point
    def forward(self, given: Sequence[Any]) -> Chart:
        spec = self.spec
        forest, weights = self._parse(given) if spec.lexicon else self._assume(given)
        if spec.signature:
            check_items(spec.name, forest.items, spec.signature)
        no_premises = np.zeros((len(forest.axioms), 0), np.int64)
        # A way to derive an item is its place, its premises' places, and a weight of its own.
        ways = [Ways(forest.axioms, no_premises, weights)]
        for name, (conclusions, premises, bindings) in forest.firings.items():
            learned = self.like.new_zeros(len(bindings))
            if name in self.rule_weights:
                # A table of width 1, whose words are the bindings as text.
                learned = self.rule_weights[name](list(map(repr, bindings)))[:, 0]
            ways.append(Ways(conclusions, premises, self.semiring.from_log(learned)))
        limits = spec.tolerance, spec.max_iterations
        weights = item_weights(self.semiring, len(forest.items), ways, self.like, *limits)
        chart = Chart(self, forest, with_every_parameter(self, weights))
        # Within a training step, evaluate the losses on the rules, the chart and the deduction.
        if step_and_name := open_step(self):
            step, name = step_and_name
            example = step.take(name, 1)
            chart.attached_loss = chart.fire_losses(step, example)
            trace = {"chart": chart, "input": shared(list(given))}
            step.fire(step.losses.by_attachment("deduction", name), trace, example)
        return chart

    def _parse(self, words: Sequence[Any]) -> tuple[Forest, Tensor]:
        """The chart of a list of words, and the weight of each of its axioms."""
        if isinstance(words, str) or not all(isinstance(word, str) for word in words):
            raise KanlogError(f"{self.spec.name} has a lexicon, so it takes a list of words")
        forest = self.grounder.from_words(list(map(str, words)))
        entries = forest.origins  # for each axiom, its place in the lexicon
        learned = self.lexicon_weights[as_tensor(entries, self.like)]
        return forest, self.semiring.from_log(
            learned * as_tensor(self._learnable[entries], learned)
        )

    def _assume(self, pairs: Sequence[Any]) -> tuple[Forest, Tensor]:
        """The same for a list of (item, weight) pairs."""
        try:
            items = [item for item, _ in pairs]
            weights = [torch.as_tensor(w, dtype=self.like.dtype).reshape(()) for _, w in pairs]
        except (TypeError, ValueError, RuntimeError):
            cause = f"{self.spec.name} has no lexicon, so it takes a list of (item, weight) pairs"
            raise KanlogError(cause) from None
        forest = self.grounder.from_items(items)
        ordered = [weights[place].to(self.like) for place in forest.origins]
        # `like` is an empty tensor.
        return forest, torch.stack(ordered) if ordered else self.like


class Chart(Scriptable):
    """The items that a deduction derives from one input, with their weights."""

    # What an expression in a .qvr file may call.
    METHODS = ("goal_weight", "weight", "try_weight", "enumerate", "embedding")

    def __init__(self, deduction: Deduction, forest: Forest, weights: Tensor) -> None:
        self.deduction = deduction
        self.forest = forest
        self.items = tuple(forest.items)
        self.weights = weights
        self._places = {item: place for place, item in enumerate(self.items)}

    @property
    def goal_items(self) -> list[tuple[ChartItem, Tensor]]:
        return [(self.items[goal], self.weights[goal]) for goal in self.forest.goals]

    def goal_weight(self) -> Tensor:
        """The sum of the goals' weights: the semiring's zero if there is none."""
        goals = as_tensor(np.array(self.forest.goals, np.int64), self.weights)
        # `total` sums values into places. Here they all go to the only one.
        return self.deduction.semiring.total(self.weights[goals], torch.zeros_like(goals), 1)[0]

    def try_weight(self, item: ChartItem, default: Any = None) -> Any:
        """An item's weight, or `default` if it is not in the chart."""
        return self.weights[self._places[item]] if item in self._places else default

    def weight(self, item: ChartItem) -> Tensor:
        if item not in self._places:
            raise KanlogError(f"the chart has no item {item!r}", hint="try_weight allows for that")
        return self.weights[self._places[item]]

    def enumerate(self, pattern: ChartItem = WILDCARD) -> list[tuple[ChartItem, Tensor]]:
        """The items that match a pattern, in which "_" matches anything, with their weights."""
        return [(item, self.weight(item)) for item in self.items if _matches(pattern, item)]

    def embedding(self, item: ChartItem) -> Tensor:
        """An item's code under the deduction's encoder, which reads `f(a, b)` as a term."""
        spec = self.deduction.spec
        if spec.encoder is None:
            raise KanlogError(f"{spec.name} has no encoder", hint="give it the option encoder=")
        encoder: Encoder = self.deduction.namespace.declarations[spec.encoder]
        term = item_term(item, encoder.signature)
        code: Tensor = encoder([term], sort=item_sort(term, encoder.signature))[0]
        return code

    @cached_property
    def attached_loss(self) -> Tensor:
        """The sum of the rule and chart losses of this call."""
        return self.fire_losses(self.deduction.new_step(), Examples(self.deduction.spec.name, [0]))

    def fire_losses(self, step: Step, example: Examples) -> Tensor:
        """Fire each rule's losses for all its firings together, and then the chart's."""
        name, total = self.deduction.spec.name, self.weights.new_zeros(())
        for rule, (conclusions, premises, bindings) in self.forest.firings.items():
            if not (losses := step.losses.by_attachment("rule", rule, name)):
                continue
            variables = self.deduction.grounder.variables[rule]
            values = [Column(list(column)) for column in zip(*bindings, strict=True)]
            conclusion, weight = self._pair(conclusions)
            # The names that the losses can read, with a row for each firing.
            trace = dict(zip(variables, values, strict=False)) | {
                "rule": rule,
                "deduction": name,
                "antecedents": [self._pair(column) for column in premises.T],
                "conclusion": conclusion,
                "weight": weight,
            }
            # Every firing belongs to this call's one example.
            firings = Examples(name, [*example.numbers] * len(bindings))
            total = total + step.fire(losses, trace, firings)
        whole = {"deduction": name, "chart": self, "goal_items": shared(self.goal_items)}
        return total + step.fire(step.losses.by_attachment("chart", name), whole, example)

    def _pair(self, places: Any) -> tuple[Column, Tensor]:
        """The items at these places and their weights, with a row for each firing."""
        items = Column([self.items[place] for place in places.tolist()])
        return items, self.weights[as_tensor(places.copy(), self.weights)]


def _matches(pattern: ChartItem, item: ChartItem) -> bool:
    if isinstance(pattern, tuple) and isinstance(item, tuple):
        return len(pattern) == len(item) and all(map(_matches, pattern, item))
    return pattern in (WILDCARD, item)
