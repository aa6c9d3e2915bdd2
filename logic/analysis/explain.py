"""Why a test example gets its verdict: rules/explain.lp, read back in the user's terms.

Each distinct position and template is put to the rules once, and the answer is kept with the study.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

from logic.analysis.coverage import Verdict, verdicts
from logic.analysis.explanation import (
    Difference,
    Explanation,
    Gate,
    Nearest,
    Position,
    Source,
    Unsupported,
    Witness,
    place,
)
from logic.collapses import DEFAULT_COLLAPSES
from logic.corpus import Corpus, Example
from logic.facts import Template
from logic.solver.program import shipped
from logic.solver.statement import Predicate, Statement, given
from logic.solver.text import Compound, Row, Value
from logic.theory import Criteria, Theory

if TYPE_CHECKING:
    from logic.study import Study

#: The witnesses that an explanation keeps for each position.
MOST_WITNESSES = 3
#: The theories of one study whose answers are kept.
_MOST_THEORIES = 8
_SCOPE = "explain"

Pair = tuple[str, str]


def explain(study: Study, theory: Theory, line: int) -> Explanation:
    """Explain the test example that starts on this line, under any theory of the study."""
    return explain_all(study, theory, [study.example(line)])[0]


def explain_all(study: Study, theory: Theory, examples: Sequence[Example]) -> list[Explanation]:
    """Explain many test examples, in about the solver's time for one."""
    with study.database.lock:
        if study not in _MEMORIES:
            _MEMORIES[study] = _Memory(_Training(study.training), {}, {})
        training, explainers, ladders = _MEMORIES[study]
        key, criteria = (theory.criteria, theory.program.statements), theory.criteria
        explainer = explainers.pop(key, None) or _Explainer(theory, training, study.test.examples)
        explainers[key] = explainer
        if len(explainers) > _MOST_THEORIES:
            del explainers[next(iter(explainers))]
        if criteria not in ladders:
            theories = [study.theory(name, criteria) for name in DEFAULT_COLLAPSES]
            ladders[criteria] = _verdicts_by_line(theories, study.test.examples)
        explainer.prepare(examples)
    return [
        Explanation(
            line=example.line,
            sentence=example.sentence,
            type=example.type,
            collapse=theory.collapse.name,
            control=theory.collapse.control,
            criteria=criteria,
            verdict=explainer.verdicts[example.line][0],
            positions=explainer.positions(example),
            **explainer.templates[example.shape.template]._asdict(),
            defaults=dict(zip(DEFAULT_COLLAPSES, ladders[criteria][example.line], strict=True)),
        )
        for example in examples
    ]


def class_name(value: Value) -> str:
    """A readable class as it is shown: without quotes, and with a tuple's parts joined by dots."""
    if isinstance(value, Compound) and not value.name and value.arguments:
        return ".".join(map(class_name, value.arguments))
    return place(str(value))


class _Training:
    """The smallest training example that has each pair and each template."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._pairs: dict[Pair, Example] = {}
        self._templates: dict[Template, Example] = {}
        for example in sorted(reversed(corpus.examples), key=lambda e: -len(e.words)):
            self._templates[example.shape.template] = example
            for pair in example.positions():
                self._pairs[pair] = example

    @cached_property
    def words(self) -> set[str]:
        """Those of the primitives too."""
        return {word for word, _ in self._corpus.inventory.categories}

    def witness(self, address: str, word: str, count: int) -> Witness:
        return Witness(address, word, count, self._source(self._pairs.get((address, word))))

    def with_template(self, template: Template) -> Source:
        return self._source(self._templates.get(template))

    def _source(self, example: Example | None) -> Source:
        if example is None:  # a user's rule added the fact
            return Source(None, 0, "")
        return Source(*self._corpus.locate(example.line), example.sentence or example.form)


class _Standing(NamedTuple):
    """What the rules say of one test pair."""

    address_class: Value
    kind: Value
    gate: Gate | None
    elsewhere: tuple[Witness, ...]


class _Structure(NamedTuple):
    """What the rules say of one test template."""

    unsupported: tuple[Unsupported, ...]
    signature_support: int
    nearest: Nearest | None


class _Answers:
    """The rules of an explanation with one batch of facts.

    Their predicates are private, so that they never meet one that a user has added to the theory.
    """

    def __init__(self, theory: Theory, **facts: Iterable[Sequence[Value]]) -> None:
        names, rules = _private_rules(theory.criteria)
        asked = (s.renamed(names) for name, rows in facts.items() for s in given(name, rows))
        self._theory = theory.extended("order.lp", "support.lp", statements=[*rules, *asked])

    def grouped(self, name: str, arity: int, keys: int = 1) -> Mapping[Any, list[Row]]:
        """A predicate's rows by their first argument, or by a tuple of the first few."""
        theory = self._theory
        groups = defaultdict(list)
        for row in theory.database.rows(theory.program, Predicate(name, arity, _SCOPE)):
            groups[row[:keys] if keys > 1 else row[0]].append(row[keys:])
        return groups


@cache
def _private_rules(criteria: Criteria) -> tuple[dict[Predicate, Predicate], list[Statement]]:
    files = [shipped("explain.lp"), shipped(f"explain/{criteria.signature}.lp")]
    names = {p: p._replace(scope=_SCOPE) for file in files for p in file.defines}
    rules = [rule for file in files for rule in file.statements]
    rules += given("ordered", [()] * criteria.ordered)
    return names, [rule.renamed(names) for rule in rules]


class _Explainer:
    """What the rules have said so far under one theory."""

    def __init__(self, theory: Theory, training: _Training, test: Sequence[Example]) -> None:
        self._theory = theory
        self._encoding = theory.encoding
        self._training = training
        self._standings: dict[Pair, _Standing] = {}
        self._evidence: dict[tuple[Value, Value], list[tuple[str, str, int]]] = {}
        self.templates: dict[Template, _Structure] = {}
        self.verdicts = _verdicts_by_line([theory], test)

    def prepare(self, examples: Sequence[Example]) -> None:
        """Ask about whatever is new in these examples."""
        pairs = {pair for example in examples for pair in example.positions()}
        if new_pairs := pairs.difference(self._standings):
            self._ask_about_pairs(new_pairs)
        if kinds := {self._standings[pair][:2] for pair in pairs}.difference(self._evidence):
            self._ask_for_evidence(kinds)
        if templates := {e.shape.template for e in examples}.difference(self.templates):
            self._ask_about_templates(templates)

    def positions(self, example: Example) -> tuple[Position, ...]:
        edges = zip(example.shape.parents, example.shape.labels, strict=True)
        nodes = zip(example.positions(), edges, strict=True)
        return tuple(self._position(*pair, *edge) for pair, edge in nodes)

    def _position(self, address: str, word: str, parent: int, label: str) -> Position:
        address_class, kind, gate, elsewhere = self._standings[address, word]
        evidence = self._evidence[address_class, kind]
        itself = self._encoding.address(address)
        own = sorted((row for row in evidence if row[1] == word), key=lambda r: r[0] != address)
        first = list(dict.fromkeys([*own, *evidence[:MOST_WITNESSES]]))[:MOST_WITNESSES]
        return Position(
            address=address,
            word=word,
            parent=parent,
            label=label,
            address_class=None if address_class == itself else self._name(address_class),
            word_class=None if kind == Compound("word", (word,)) else self._name(kind),
            gate=gate,
            support=sum(count for _, _, count in evidence),
            pairs=len(evidence),
            witnesses=tuple(self._training.witness(*row) for row in first),
            elsewhere=elsewhere,
            only_primitive=bool(gate) and not elsewhere and word in self._training.words,
        )

    def _ask_about_pairs(self, pairs: Iterable[Pair]) -> None:
        path = self._encoding.path
        terms = [(self._encoding.address(address), word) for address, word in pairs]
        answers = _Answers(self._theory, explained_pair=terms)
        standing = answers.grouped("standing", 4, keys=2)
        stopped = answers.grouped("stopped", 3, keys=2)
        elsewhere = answers.grouped("elsewhere", 4, keys=2) if stopped else stopped
        for pair in terms:
            address, word = pair
            gate = min((gate.name.upper() for (gate,) in stopped[pair]), default=None)
            seen = _most_frequent_first((path(at), word, n) for at, n in elsewhere[pair])
            witnesses = tuple(self._training.witness(*row) for row in seen)
            address_class, kind = standing[pair][0]
            self._standings[path(address), word] = _Standing(address_class, kind, gate, witnesses)

    def _ask_for_evidence(self, kinds: set[tuple[Value, Value]]) -> None:
        path = self._encoding.path
        evidence = _Answers(self._theory, explained_kind=kinds).grouped("evidence", 5, keys=2)
        for key in kinds:
            self._evidence[key] = _most_frequent_first((path(a), w, n) for a, w, n in evidence[key])

    def _ask_about_templates(self, templates: Iterable[Template]) -> None:
        path = self._encoding.path
        numbers = {self._encoding.template_number[template]: template for template in templates}
        answers = _Answers(self._theory, explained_template=[(number,) for number in numbers])
        nearest = answers.grouped("nearest", 3)
        classes = answers.grouped("class_difference", 4)
        addresses = answers.grouped("address_difference", 3)
        support = answers.grouped("template_support", 2)
        failing = answers.grouped("failing", 4)
        traits = answers.grouped("failing_trait", 3) if failing else {}

        def class_difference(shape: Compound) -> Difference:
            return _difference((side, self._name(name)) for side, name, _ in classes[shape])

        def unsupported(shape: Compound, parent: Compound, count: int) -> Unsupported:
            return Unsupported(
                address=None if parent.name == "whole" else path(parent),
                classes=tuple(sorted(self._name(name) for name, _ in traits[shape])),
                support=count,
                difference=class_difference(shape) if nearest[shape] else None,
            )

        def nearest_template(shape: Compound) -> Nearest | None:
            if not nearest[shape]:
                return None
            [(other, count)] = nearest[shape]
            template = self._encoding.templates[other.arguments[0]]
            apart = _difference((side, path(address)) for side, address in addresses[shape])
            source = self._training.with_template(template)
            return Nearest(template, count, source, class_difference(shape), apart)

        for number, template in numbers.items():
            pieces = sorted(failing[number], key=lambda row: row[1])
            self.templates[template] = _Structure(
                tuple(unsupported(*row) for row in pieces),
                support[number][0][0],
                nearest_template(Compound("template", (number,))),
            )

    def _name(self, value: Value) -> str:
        return class_name(self._encoding.readable(value))


class _Memory(NamedTuple):
    """What is kept for one study. Nothing in it refers to the study, which can thus be freed."""

    training: _Training
    explainers: dict[object, _Explainer]
    ladders: dict[Criteria, dict[int, tuple[Verdict, ...]]]


_MEMORIES: WeakKeyDictionary[Study, _Memory] = WeakKeyDictionary()


def _verdicts_by_line(
    theories: Sequence[Theory], examples: Sequence[Example]
) -> dict[int, tuple[Verdict, ...]]:
    lines = (example.line for example in examples)
    return dict(zip(lines, verdicts(theories, examples), strict=True))


def _most_frequent_first(rows: Iterable[tuple[str, str, int]]) -> list[tuple[str, str, int]]:
    return sorted(rows, key=lambda row: (-row[2], row))


def _difference(rows: Iterable[tuple[Compound, str]]) -> Difference:
    sides: dict[str, list[str]] = {"extra": [], "missing": []}
    for side, name in rows:
        sides[side.name].append(name)
    return Difference(tuple(sorted(sides["extra"])), tuple(sorted(sides["missing"])))
