"""Weighted deductions and their charts.

A deduction is a set of inference rules over items, as in chart parsing. An item is a nested tuple,
such as ("span", 0, 2, ("atom", "S")). The axioms are the items that the input gives, directly or
through a lexicon, and a firing is one use of a rule on some premises. The chart has every item that
follows, and its goals are those that count as a result.

A call has two halves. The `Grounder` has clingo derive a `Forest`: the items and firings, with no
weights. `item_weights` then computes in torch each item's sum, over its derivations, of the product
of their weights. The semiring says what sum and product are.

A loss may be attached to a deduction, to its chart, or to one of its rules. Within a training step,
a call evaluates those losses, and gives them a *trace*: the names that they can read.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from logic.errors import KanlogError
from qvr_bridge.nn.base.arrays import Ints, as_tensor
from qvr_bridge.nn.base.distributed import with_every_parameter
from qvr_bridge.nn.base.embedding import WordEmbedding
from qvr_bridge.nn.base.layers import Named
from qvr_bridge.nn.base.modules import Declared
from qvr_bridge.nn.base.transforms import entry_point
from qvr_bridge.nn.bodies.examples import Examples
from qvr_bridge.nn.bodies.losses import Step, open_step
from qvr_bridge.nn.bodies.namespace import Namespace, Scriptable
from qvr_bridge.nn.bodies.values import Column, shared
from qvr_bridge.nn.deduction.grounder import Firings, Forest, Grounder
from qvr_bridge.nn.deduction.item_terms import item_sort, item_term
from qvr_bridge.nn.deduction.item_writer import ChartItem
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
        #: Makes a step over the file's losses. The model sets it, once it has built those.
        self.new_step: Callable[[], Step]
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
    def forward(self, given: Iterable[Any]) -> Chart:
        spec = self.spec
        if isinstance(given, Iterator):  # it is read more than once
            given = list(given)
        forest, axiom_weights = self._parse(given) if spec.lexicon else self._assume(given)
        ways = self._ways(forest, axiom_weights)
        weights = item_weights(
            self.semiring, len(forest.items), ways, self.like, spec.tolerance, spec.max_iterations
        )
        # Changes no value: DistributedDataParallel needs a gradient for every parameter.
        chart = Chart(self, forest, with_every_parameter(self, weights))
        if step_and_name := open_step(self):
            step, name = step_and_name
            example = step.take(name, 1)
            chart.attached_loss = chart.fire_losses(step, example)
            trace = {"chart": chart, "input": shared(list(given))}
            step.fire(step.losses.by_attachment("deduction", name), trace, example)
        return chart

    def _ways(self, forest: Forest, axiom_weights: Tensor) -> list[Ways]:
        """Every way to derive an item in one move, an axiom or a firing, with its own weight."""
        no_premises = np.zeros((len(forest.axioms), 0), np.int64)
        ways = [Ways(forest.axioms, no_premises, axiom_weights)]
        for name, (conclusions, premises, bindings) in forest.firings.items():
            if name in self.rule_weights:
                # A table of width 1, whose words are the bindings as text.
                log_weights = self.rule_weights[name](list(map(repr, bindings)))[:, 0]
            else:
                log_weights = self.like.new_zeros(len(bindings))
            ways.append(Ways(conclusions, premises, self.semiring.from_log(log_weights)))
        return ways

    def _parse(self, words: Iterable[Any]) -> tuple[Forest, Tensor]:
        """The chart of a list of words, and the weight of each of its axioms."""
        if isinstance(words, str) or not all(isinstance(word, str) for word in words):
            raise KanlogError(f"{self.spec.name} has a lexicon, so it takes a list of words")
        forest = self.grounder.from_words(list(map(str, words)))
        entries = forest.origins  # for each axiom, its place in the lexicon
        learned = self.lexicon_weights[as_tensor(entries, self.like)]
        log_weights = learned * as_tensor(self._learnable[entries], learned)
        return forest, self.semiring.from_log(log_weights)

    def _assume(self, pairs: Iterable[Any]) -> tuple[Forest, Tensor]:
        """The chart of a list of (item, weight) pairs, and the weight of each of its axioms."""
        try:
            items = [item for item, _ in pairs]
            weights = [torch.as_tensor(w, dtype=self.like.dtype).reshape(()) for _, w in pairs]
        except (TypeError, ValueError, RuntimeError):
            cause = f"{self.spec.name} has no lexicon, so it takes a list of (item, weight) pairs"
            raise KanlogError(cause) from None
        forest = self.grounder.from_items(items)
        ordered = [weights[place].to(self.like) for place in forest.origins]
        return forest, torch.stack(ordered) if ordered else self.like.new_zeros(0)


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
        # ("n", 1) and ("n", 1.0) are two items, but one key. A chart with both needs their text.
        self._places_by_text: dict[str, int] = {}
        if len(self._places) < len(self.items):
            self._places_by_text = {repr(item): place for place, item in enumerate(self.items)}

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
        return self.weight(item) if item in self._places else default

    def weight(self, item: ChartItem) -> Tensor:
        if item not in self._places:
            raise KanlogError(f"the chart has no item {item!r}", hint="try_weight allows for that")
        if self._places_by_text and repr(item) in self._places_by_text:
            return self.weights[self._places_by_text[repr(item)]]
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
        """The sum of the rule and chart losses of this call. Within a step, the call sets it."""
        only_example = Examples(self.deduction.spec.name, [0])
        return self.fire_losses(self.deduction.new_step(), only_example)

    def fire_losses(self, step: Step, example: Examples) -> Tensor:
        """Fire each rule's losses for all its firings together, and then the chart's."""
        name, total = self.deduction.spec.name, self.weights.new_zeros(())
        for rule, firings in self.forest.firings.items():
            if losses := step.losses.by_attachment("rule", rule, name):
                # Every firing belongs to this call's one example.
                examples = Examples(name, [*example.numbers] * len(firings.bindings))
                total = total + step.fire(losses, self._rule_trace(rule, firings), examples)
        trace = {"deduction": name, "chart": self, "goal_items": shared(self.goal_items)}
        return total + step.fire(step.losses.by_attachment("chart", name), trace, example)

    def _rule_trace(self, rule: str, firings: Firings) -> dict[str, Any]:
        """The names that a rule's losses can read. Each has a row for each firing, or is shared."""
        variables = {
            variable: Column([binding[place] for binding in firings.bindings])
            for place, variable in enumerate(self.deduction.grounder.variables[rule])
        }
        conclusion, weight = self._with_weights(firings.conclusions)
        return {
            **variables,
            "rule": rule,
            "deduction": self.deduction.spec.name,
            "antecedents": [self._with_weights(premise) for premise in firings.premises.T],
            "conclusion": conclusion,
            "weight": weight,
        }

    def _with_weights(self, places: Ints) -> tuple[Column, Tensor]:
        """The items at these places, and their weights."""
        items = Column([self.items[place] for place in places.tolist()])
        return items, self.weights[as_tensor(places.copy(), self.weights)]


def _matches(pattern: ChartItem, item: ChartItem) -> bool:
    if isinstance(pattern, tuple) and isinstance(item, tuple):
        return len(pattern) == len(item) and all(map(_matches, pattern, item))
    return pattern in (WILDCARD, item)
