"""A deduction as a logic program: clingo derives the items, the rule firings and the goals.

A deduction has inference rules over items, such as the spans of a chart parser. Its axioms are the
items that the input gives, directly or through a lexicon. A firing is one use of a rule, and the
chart is all that follows.

`Grounder` writes each rule as ASP text once. For each input it adds facts, grounds them in a worker
process with rules/deduction/chart.lp, and reads the atoms back into a `Forest`. chart.lp defines
`item`, `kept` (within the depth limit), `goal`, `lexical` and `runaway` (nested too deep).
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from threading import Lock
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from logic.errors import CrashError, KanlogError, LimitError
from logic.solver.engine import Engine
from logic.solver.terms import Compound, Row, Value, facts, term
from logic.solver.worker import Worker
from qvr_bridge.nn.base.arrays import Ints
from qvr_bridge.nn.bodies.interpreter import walk
from qvr_bridge.resolver.declarations import DeductionSpec
from qvr_bridge.syntax import tree

#: A nested tuple, such as ("span", 0, 2, ("atom", "S")), or one of its leaves.
ChartItem: TypeAlias = Any

MAX_NESTING = 100
#: Each epoch meets the same inputs, so derivations are kept, up to this many items and firings.
REMEMBERED_SIZE = 2_000_000
_RULE_FILES = ("deduction/chart.lp", "deduction/nesting.lp")
_worker = Worker()  # users' rules may never finish
_turn = Lock()  # threads share the one worker


class Firings(NamedTuple):
    """The applications of one rule: one for each distinct tuple of premises."""

    conclusions: Ints  # places in the items
    premises: Ints  # a row each
    bindings: list[tuple[ChartItem, ...]]  # the values of the rule's variables


@dataclass(frozen=True)
class Forest:
    """A chart before it has weights."""

    items: list[ChartItem]
    axioms: Ints  # a place in the items for each axiom
    origins: Ints  # and the lexicon entry, or the place in the input, that it comes from
    firings: dict[str, Firings]  # by the rule's name
    goals: list[int]  # places in the items


class LexicalEntry(NamedTuple):
    """One reading of a word: its category, and its logical form."""

    word: str
    category: ChartItem
    form: ChartItem
    learnable: bool


class Grounder:
    """Writes a deduction's rules for clingo once, and derives the chart of any input."""

    def __init__(self, spec: DeductionSpec) -> None:
        self.spec = spec
        self.lexicon = list(self._entries())
        self.variables = {name: self._variables(rule) for name, rule in spec.rules.items()}
        self._writer = _Writer()
        self._firing_predicates: list[tuple[str, int]] = []  # a name and an arity for each rule
        self._program = self._settings() + "".join(map(self._rule_text, spec.rules))
        if ("span", 4) in self._writer.functors:  # the fourth argument is a logical form
            self._program += "with_forms.\n"
        self._writer.functors.add(("span", 3))
        self._remembered: dict[str, Forest] = {}  # by the facts of the input
        self._room = REMEMBERED_SIZE
        self._by_word: dict[str, list[int]] = {}  # places in the lexicon
        for number, entry in enumerate(self.lexicon):
            self._by_word.setdefault(entry.word, []).append(number)

    def _settings(self) -> str:
        text = facts("nesting_limit", [(MAX_NESTING,)])
        if self.spec.start:
            text += facts("start", [(self.spec.start,)])
        if self.spec.depth is not None:
            text += facts("depth", [(min(self.spec.depth, MAX_NESTING + 1),)])
        return text

    def _rule_text(self, name: str) -> str:
        """One rule for clingo. The first, if it is `n(A) |- m(A)`, becomes

        derived(("m",V0)) :- item(("n",V0)).
        fires0(("m",V0),("n",V0),V0) :- item(("n",V0)), kept(("m",V0)).
        """
        rule = self.spec.rules[name]
        variables = {own: _PatternVariable(f"V{n}") for n, own in enumerate(self.variables[name])}
        conclusion, *premises = (
            term(self._writer.value(self._item(pattern, variables)))
            for pattern in (rule.conclusion, *rule.premises)
        )
        body = ", ".join(f"item({premise})" for premise in premises)
        columns = [conclusion, *premises, *(variable.name for variable in variables.values())]
        fires = f"fires{len(self._firing_predicates)}"
        self._firing_predicates.append((fires, len(columns)))
        return (
            f"derived({conclusion}) :- {body}.\n"
            f"{fires}({','.join(columns)}) :- {body}, kept({conclusion}).\n"
        )

    def from_words(self, words: Sequence[str]) -> Forest:
        writer = self._writer.copy()
        text = facts("words", [(len(words),)])
        text += facts("word", ((n, writer.value(word)) for n, word in enumerate(words)))
        # Positions come back in spans, and the writer can read only the leaves that it has met.
        for position in range(len(words) + 1):
            writer.value(position)
        for word in dict.fromkeys(words):
            for number in self._by_word.get(word, ()):
                entry = self.lexicon[number]
                values = map(writer.value, (entry.word, entry.category, entry.form))
                text += facts("entry", [(number, *values)])
        return self._derive(text, "lexical", writer)

    def from_items(self, items: Iterable[ChartItem]) -> Forest:
        writer = self._writer.copy()
        return self._derive(facts("given", enumerate(map(writer.value, items))), "given", writer)

    def _derive(self, text: str, axioms: str, writer: _Writer) -> Forest:
        """The chart of an input's facts. `axioms` names the predicate that lists its axioms."""
        forest = self._remembered.get(text)
        if forest is None:
            forest = self._solve(text, axioms, writer)
            if self._room > 0:
                self._remembered[text] = forest
                fired = sum(len(firings.bindings) for firings in forest.firings.values())
                self._room -= 1 + len(forest.items) + fired
        return forest

    def _solve(self, text: str, axioms: str, writer: _Writer) -> Forest:
        spec = self.spec
        # Predicates, by name and arity.
        wanted = [("runaway", 0), ("item", 1), ("goal", 1), (axioms, 2), *self._firing_predicates]
        try:
            program = self._program + text + writer.vocabulary()
            runaway, items, goals, origins, *fired = _ground(program, wanted)
        except CrashError:
            raise
        except LimitError as error:
            error.cause = f"the deduction {spec.name}: {error.cause}"
            error.hint = "do its rules build ever larger items? Give it a depth"
            raise
        if runaway or len(items) > spec.max_iterations:
            passed = f"nests deeper than {MAX_NESTING}" if runaway else "passes max_iterations"
            raise LimitError(
                f"the chart of {spec.name} {passed}",
                hint="do its rules build ever larger items? Give it a depth",
            )
        read = cache(writer.item)
        ordered = sorted((row[0] for row in items), key=term)
        number = {value: n for n, value in enumerate(ordered)}
        firings = {}
        for (name, rule), rows in zip(spec.rules.items(), fired, strict=True):
            # A row is the conclusion, the premises, and then the values of the variables.
            end = 1 + len(rule.premises)
            places = np.array([[number[v] for v in row[:end]] for row in rows], np.int64)
            places = places.reshape(-1, end)
            bindings = [tuple(map(read, row[end:])) for row in rows]
            firings[name] = Firings(places[:, 0].copy(), places[:, 1:], bindings)
        return Forest(
            [read(value) for value in ordered],
            np.array([number[value] for _, value in origins], np.int64),
            np.array([origin for origin, _ in origins], np.int64),
            firings,
            sorted(number[value] for (value,) in goals),
        )

    def _entries(self) -> Iterator[LexicalEntry]:
        """The lexicon, with an entry for each word and each category that it may have."""
        for entry in self.spec.lexicon:
            if isinstance(entry.category, tree.AnyAtom):
                categories = [("atom", str(a)) for a in entry.category.names or self.spec.atoms]
            else:
                categories = [self._item(entry.category, {})]
            learnable = entry.learnable or isinstance(entry.category, tree.AnyAtom)
            for word in entry.words:
                for category in categories:
                    yield LexicalEntry(word, category, self._item(entry.form, {}), learnable)

    def _variables(self, rule: tree.DeductionRule) -> list[str]:
        """The names in a rule's premises that are not declared atoms."""
        names = {str(node.name) for node in walk(*rule.premises) if isinstance(node, tree.Variable)}
        return sorted(names - set(self.spec.atoms))

    def _item(self, pattern: tree.Pattern, variables: dict[str, _PatternVariable]) -> ChartItem:
        """A pattern as an item. A name that is not among the `variables` is an atom."""
        match pattern:
            case tree.Constant():
                return pattern.value
            case tree.Variable():
                return variables.get(pattern.name, ("atom", str(pattern.name)))
            case tree.CompoundPattern():
                return str(pattern.functor), *(self._item(a, variables) for a in pattern.arguments)


@dataclass(frozen=True)
class _PatternVariable:
    name: str


class _Writer:
    """Items as clingo terms and back. It notes the leaves and the functors that it has met."""

    def __init__(self) -> None:
        self.leaves: dict[Value, ChartItem] = {}
        self.functors: set[tuple[str, int]] = set()  # names with their arities

    def copy(self) -> _Writer:
        twin = _Writer()
        twin.leaves, twin.functors = dict(self.leaves), set(self.functors)
        return twin

    def value(self, item: ChartItem, room: int = MAX_NESTING) -> Value:
        """An item as a clingo term. `room` is how much deeper it may nest."""
        leaf: Value
        match item:
            case _PatternVariable(name):
                return Compound(name)
            case tuple(["atom", str(name)]):
                leaf = Compound("atom", (name,))
            case tuple([str(functor), *arguments]):
                if not room:
                    raise LimitError(f"an item nests deeper than {MAX_NESTING}")
                self.functors.add((functor, len(arguments)))
                # A compound with no name is a tuple.
                return Compound("", (functor, *(self.value(a, room - 1) for a in arguments)))
            case str():
                leaf = item
            case int() if type(item) is int and abs(item) < 2**31:
                leaf = item
            case int() | float() | bytes() | None:  # clingo has no such terms, or wraps them
                leaf = Compound("other", (repr(item),))
            case _:
                raise KanlogError(
                    f"{item!r:.60} is no item",
                    hint='an item is a tuple that starts with a name: ("edge", 1, ("atom", "S"))',
                )
        self.leaves[leaf] = item
        return leaf

    def item(self, value: Value) -> Hashable:
        if isinstance(value, Compound) and not value.name:
            return value.arguments[0], *map(self.item, value.arguments[1:])
        leaf: Hashable = self.leaves[value]
        return leaf

    def vocabulary(self) -> str:
        """What nesting.lp needs in order to take any item apart."""
        text = facts("constant", ((leaf,) for leaf in self.leaves))
        for arity in sorted({arity for _, arity in self.functors}):
            whole = "(Name," + ",".join(f"X{place}" for place in range(1, arity + 1)) + ")"
            heads = [f"argument({whole},{place},X{place})" for place in range(1, arity + 1)]
            for head in (f"compound({whole},Name,{arity})", *heads):
                text += f"{head} :- part({whole}).\n"
        return text


def _ground(program: str, predicates: list[tuple[str, int]]) -> list[list[Row]]:
    """For each of these predicates, the arguments of its atoms once the program is grounded."""
    with _turn:
        _worker.on_engine(Engine.reset)
        _worker.on_engine(Engine.ground, program, _RULE_FILES)
        return [_worker.on_engine(Engine.rows, *predicate) for predicate in predicates]
