"""A deduction as a logic program: clingo derives the items, the rule firings and the goals.

A deduction has inference rules over *items*, such as the spans of a chart parser. Its *axioms* are
the items that the input gives, directly or through a lexicon. A *firing* is one use of a rule, the
*chart* is all the items that follow, and its *goals* are those that count as a result.

Each rule is written as ASP text once. If the first rule is `n(A) |- m(A)`, it becomes

    derived(("m",V0)) :- item(("n",V0)).
    fires0(("m",V0),("n",V0),V0) :- item(("n",V0)), kept(("m",V0)).

So an atom of `fires0` has a firing's conclusion, its premises, and the values of its variables. For
each input, `Grounder` adds facts, grounds all this with rules/deduction/chart.lp, and reads the
atoms back into a `Forest`. chart.lp defines `item`, `kept` (within the depth limit), `goal`,
`lexical` (an axiom from the lexicon) and `runaway` (some item nests too deep).
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from threading import Lock
from typing import NamedTuple

import numpy as np

from logic.errors import CrashError, LimitError
from logic.solver.engine import Engine
from logic.solver.terms import Row, facts, term
from logic.solver.worker import Worker
from qvr_bridge.nn.base.arrays import Ints
from qvr_bridge.nn.bodies.interpreter import walk
from qvr_bridge.nn.deduction.item_writer import MAX_NESTING, ChartItem, ItemWriter, RuleVariable
from qvr_bridge.resolver.declarations import DeductionSpec
from qvr_bridge.syntax import tree

#: Each epoch meets the same inputs, so derivations are kept, up to this many items and firings.
REMEMBERED_SIZE = 2_000_000
_RULE_FILES = ("deduction/chart.lp", "deduction/nesting.lp")
_RUNAWAY_HINT = "do its rules build ever larger items? Give it a depth"
_worker = Worker()  # a process that can be stopped, since users' rules may never finish
_worker_lock = Lock()  # threads share the one worker


class Firings(NamedTuple):
    """The applications of one rule: one for each distinct tuple of premises."""

    conclusions: Ints  # places in the items
    premises: Ints  # likewise, with a row for each firing
    bindings: list[tuple[ChartItem, ...]]  # the values of the rule's variables


@dataclass(frozen=True)
class Forest:
    """A chart before it has weights."""

    items: list[ChartItem]
    axioms: Ints  # for each axiom, its place in the items
    origins: Ints  # for each axiom, its place in the lexicon, or else in the input
    firings: dict[str, Firings]  # by the rule's name
    goals: list[int]  # places in the items


class LexicalEntry(NamedTuple):
    """One reading of a word: its category, and its logical form."""

    word: str
    category: ChartItem
    form: ChartItem
    learnable: bool


class _ChartPredicate(NamedTuple):
    name: str
    arity: int


class _AspRule(NamedTuple):
    """One rule of the deduction, for clingo."""

    text: str
    firings: _ChartPredicate  # such as fires0
    premise_count: int


class _ForestCache:
    """The forests of the first inputs, by their facts, until `REMEMBERED_SIZE` is used up."""

    def __init__(self) -> None:
        self.forests: dict[str, Forest] = {}
        self._room = REMEMBERED_SIZE

    def offer(self, input_facts: str, forest: Forest) -> None:
        if self._room > 0:
            self.forests[input_facts] = forest
            firing_count = sum(len(firings.bindings) for firings in forest.firings.values())
            self._room -= 1 + len(forest.items) + firing_count


class Grounder:
    """Writes a deduction's rules for clingo once, and derives the chart of any input."""

    def __init__(self, spec: DeductionSpec) -> None:
        self.spec = spec
        self.lexicon = list(_lexicon(spec))
        self._entries_of_word: dict[str, list[int]] = {}  # places in the lexicon
        for number, entry in enumerate(self.lexicon):
            self._entries_of_word.setdefault(entry.word, []).append(number)
        #: By rule: the names of its variables, in the order of a firing's bindings.
        self.variables = {name: _variables(rule, spec.atoms) for name, rule in spec.rules.items()}

        # This writer has met the rules' items. Each input adds its own to a copy of it.
        self._writer = ItemWriter()
        self._rules = {
            name: _asp_rule(rule, self.variables[name], f"fires{number}", self._writer)
            for number, (name, rule) in enumerate(spec.rules.items())
        }
        self._program = _settings(spec) + "".join(rule.text for rule in self._rules.values())
        # A word becomes span(From, To, Category), with its logical form too if the rules have one.
        if ("span", 4) in self._writer.functors:
            self._program += "with_forms.\n"
        self._writer.functors.add(("span", 3))  # chart.lp makes these from words
        self._cache = _ForestCache()

    def from_words(self, words: Sequence[str]) -> Forest:
        writer = self._writer.copy()
        text = facts("words", [(len(words),)])
        text += facts("word", enumerate(map(writer.to_clingo, words)))
        # Positions come back in spans, and the writer can read only the leaves that it has met.
        for position in range(len(words) + 1):
            writer.to_clingo(position)
        for word in dict.fromkeys(words):
            for number in self._entries_of_word.get(word, ()):
                entry = self.lexicon[number]
                fields = map(writer.to_clingo, (entry.word, entry.category, entry.form))
                text += facts("entry", [(number, *fields)])
        return self._derive(text, _ChartPredicate("lexical", 2), writer)

    def from_items(self, items: Iterable[ChartItem]) -> Forest:
        writer = self._writer.copy()
        text = facts("given", enumerate(map(writer.to_clingo, items)))
        return self._derive(text, _ChartPredicate("given", 2), writer)

    def _derive(self, input_facts: str, axioms: _ChartPredicate, writer: ItemWriter) -> Forest:
        """The chart of an input. An atom of `axioms` has an axiom's origin, and then its item."""
        forest = self._cache.forests.get(input_facts)
        if forest is None:
            atoms = self._ground(self._program + input_facts + writer.vocabulary(), axioms)
            forest = self._forest(atoms, atoms[axioms.name], writer)
            self._cache.offer(input_facts, forest)
        return forest

    def _ground(self, program: str, axioms: _ChartPredicate) -> dict[str, list[Row]]:
        """By predicate, the arguments of the atoms that describe the chart, within its limits."""
        wanted = [
            _ChartPredicate("runaway", 0),
            _ChartPredicate("item", 1),
            _ChartPredicate("goal", 1),
            axioms,
        ]
        wanted += [rule.firings for rule in self._rules.values()]
        try:
            with _worker_lock:
                _worker.on_engine(Engine.reset)
                _worker.on_engine(Engine.ground, program, _RULE_FILES)
                atoms = {
                    name: _worker.on_engine(Engine.rows, name, arity) for name, arity in wanted
                }
        except CrashError:  # a kind of LimitError, to which the hint below does not apply
            raise
        except LimitError as error:
            error.cause = f"the deduction {self.spec.name}: {error.cause}"
            error.hint = _RUNAWAY_HINT
            raise
        chart = f"the chart of {self.spec.name}"
        if atoms["runaway"]:
            raise LimitError(f"{chart} nests deeper than {MAX_NESTING}", hint=_RUNAWAY_HINT)
        if len(atoms["item"]) > self.spec.max_iterations:
            raise LimitError(f"{chart} passes max_iterations", hint=_RUNAWAY_HINT)
        return atoms

    def _forest(self, atoms: dict[str, list[Row]], axioms: list[Row], writer: ItemWriter) -> Forest:
        """Number the items in the order of their text, and put the rest in terms of those."""
        as_item = cache(writer.from_clingo)
        items = sorted((item for (item,) in atoms["item"]), key=term)
        place_of = {item: place for place, item in enumerate(items)}
        firings = {}
        for name, rule in self._rules.items():
            rows, item_columns = atoms[rule.firings.name], 1 + rule.premise_count
            places = np.array([[place_of[item] for item in row[:item_columns]] for row in rows])
            places = places.astype(np.int64, copy=False).reshape(len(rows), item_columns)
            firings[name] = Firings(
                conclusions=places[:, 0].copy(),
                premises=places[:, 1:],
                bindings=[tuple(map(as_item, row[item_columns:])) for row in rows],
            )
        return Forest(
            items=[as_item(item) for item in items],
            axioms=np.array([place_of[item] for _, item in axioms], np.int64),
            origins=np.array([origin for origin, _ in axioms], np.int64),
            firings=firings,
            goals=sorted(place_of[item] for (item,) in atoms["goal"]),
        )


def _settings(spec: DeductionSpec) -> str:
    text = facts("nesting_limit", [(MAX_NESTING,)])
    if spec.start:
        text += facts("start", [(spec.start,)])
    if spec.depth is not None:
        text += facts("depth", [(min(spec.depth, MAX_NESTING + 1),)])
    return text


def _asp_rule(
    rule: tree.DeductionRule, variable_names: list[str], predicate: str, writer: ItemWriter
) -> _AspRule:
    """The two ASP rules that the top of this file shows. `predicate` lists the firings."""
    variables = {name: RuleVariable(f"V{number}") for number, name in enumerate(variable_names)}
    conclusion, *premises = (
        term(writer.to_clingo(_item(pattern, variables)))
        for pattern in (rule.conclusion, *rule.premises)
    )
    body = ", ".join(f"item({premise})" for premise in premises)
    columns = [conclusion, *premises, *(variable.name for variable in variables.values())]
    text = (
        f"derived({conclusion}) :- {body}.\n"
        f"{predicate}({','.join(columns)}) :- {body}, kept({conclusion}).\n"
    )
    return _AspRule(text, _ChartPredicate(predicate, len(columns)), len(premises))


def _lexicon(spec: DeductionSpec) -> Iterator[LexicalEntry]:
    """An entry for each word and each category that it may have."""
    for entry in spec.lexicon:
        if isinstance(entry.category, tree.AnyAtom):  # `{A, B}`, or `*` for all the atoms
            categories = [("atom", str(name)) for name in entry.category.names or spec.atoms]
            learnable = True
        else:
            categories, learnable = [_item(entry.category, {})], entry.learnable
        for word in entry.words:
            for category in categories:
                yield LexicalEntry(word, category, _item(entry.form, {}), learnable)


def _variables(rule: tree.DeductionRule, atoms: Iterable[str]) -> list[str]:
    """The names in a rule's premises that are not declared atoms."""
    names = {str(node.name) for node in walk(*rule.premises) if isinstance(node, tree.Variable)}
    return sorted(names - set(atoms))


def _item(pattern: tree.Pattern, variables: dict[str, RuleVariable]) -> ChartItem:
    """A pattern of the file as an item. A name that is not among the `variables` is an atom."""
    match pattern:
        case tree.Constant():
            return pattern.value
        case tree.Variable():
            return variables.get(pattern.name, ("atom", str(pattern.name)))
        case tree.CompoundPattern():
            arguments = (_item(argument, variables) for argument in pattern.arguments)
            return str(pattern.functor), *arguments
