"""New forms on observed templates, from the words that the rules admit at each address."""

from __future__ import annotations

import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from logic.analysis.frames import Filled, Frame, Outline
from logic.collapses import CollapseSpec
from logic.corpus import (
    WRITABLE_FORMATS,
    Example,
    Inventory,
    Tree,
    check_comparable,
    parse_form,
    tree_key,
    write_form,
)
from logic.corpus.example import Attributes
from logic.corpus.notations import writer
from logic.corpus.notations.json_tree import load_object
from logic.corpus.tree import DEFAULT_CATEGORY
from logic.errors import CorpusError, KanlogError, LimitError
from logic.facts import Encoding
from logic.solver.database import Database
from logic.solver.statement import Predicate
from logic.solver.worker import Worker
from logic.tabular import Table, Tabular
from logic.theory import Criteria, Theory

if TYPE_CHECKING:
    from logic.study import Study

MAX_FORMS = 1_000_000
_JSON = "json"


@dataclass(frozen=True)
class Generated(Tabular):
    """Distinct forms that a collapse admits and training lacks. They are all there are, if fewer
    than were asked for."""

    collapse: str
    #: Whether the collapse is too coarse on purpose.
    control: bool
    criteria: Criteria
    notation: str
    requested: int
    examples: Sequence[Example] = field(repr=False)

    def __iter__(self) -> Iterator[Example]:
        return iter(self.examples)

    def __len__(self) -> int:
        return len(self.examples)

    def lines(self) -> Iterator[str]:
        """Each form as a row of a corpus."""
        return (write_form(example, self.notation) for example in self.examples)

    def to_json(self) -> list[dict[str, Any]]:
        return [load_object(write_form(example)) for example in self.examples]

    def tables(self, shown: int = 20) -> list[Table]:
        rows = [(line,) for line in islice(self.lines(), shown)]
        name = f"{self.collapse} (control)" if self.control else self.collapse
        title = f"{len(rows):,} of {len(self):,} new forms under {name}, with {self.criteria}"
        return [Table(title, ("form",), rows)]


def generate(
    study: Study,
    collapse: CollapseSpec,
    count: int,
    criteria: Criteria,
    seed: int,
    notation: str | None,
) -> Generated:
    """See `Study.generate`."""
    if count < 1:
        raise KanlogError("the number of forms must be at least 1")
    notation = _notation(study.train, notation)
    training = study.training.examples
    with _training_alone(study, collapse, criteria) as theory:
        vocabulary = _Vocabulary(theory, training, notation)
        refused = {theory.encoding.templates[n] for n, _ in theory.terms("template_gate", 2)}
    outlines: Counter[Outline] = Counter()
    for shape, uses in Counter(example.shape for example in training).items():
        # Outside JSON, a lone word is a primitive, or in no notation that can be recognised.
        if shape.template not in refused and (notation == _JSON or len(shape.template) > 1):
            outlines[Outline.of(shape)] += uses
    frames = [(Frame(each, vocabulary.choices), uses) for each, uses in sorted(outlines.items())]
    if min(count, sum(frame.size for frame, _ in frames)) > MAX_FORMS:
        raise LimitError(f"more than {MAX_FORMS:,} forms in one run, which is the limit")

    generator = random.Random(seed)
    drawn = (vocabulary.tree(each, generator).example() for each in _draw(frames, generator))
    numbered = zip(range(1, count + 1), _unseen(drawn, training), strict=False)
    examples = [example._replace(line=line) for line, example in numbered]
    name, control = theory.collapse.name, theory.collapse.control
    return Generated(name, control, criteria, notation, count, examples)


def _notation(train: Inventory, asked: str | None) -> str:
    if asked is None:
        return train.notation if train.notation in WRITABLE_FORMATS else _JSON
    writer(asked)
    try:
        check_comparable(train, Inventory(notation=asked))
    except CorpusError:
        cause = f"forms in {train.notation} notation cannot be written in {asked} notation"
        raise CorpusError(cause, hint="any form can be written as json") from None
    return asked


@contextmanager
def _training_alone(study: Study, collapse: CollapseSpec, criteria: Criteria) -> Iterator[Theory]:
    """The rules with the observed templates as the test set, so that no test word leaks in."""
    encoding = Encoding(study.train, Inventory(templates=study.train.templates))
    facts = encoding.facts([], lambda: study.training.examples, study.lexicon)
    database = Database(facts, Worker(study.database.worker.limits))
    try:
        database.worker.start()
        yield Theory(database, encoding, study.collapse(collapse), criteria)
    finally:
        database.restart()


class _Vocabulary:
    """The words that a theory admits at each address, and how training writes them."""

    def __init__(self, theory: Theory, training: Sequence[Example], notation: str) -> None:
        self._notation = notation
        self._class = {theory.encoding.path(a): each for a, each in theory.terms("sigma", 2)}
        self._kinds = _grouped(theory.terms("offers", 2))
        self._words = _grouped((kind, word) for word, kind in theory.terms("tau", 2))
        attributes = sorted(theory.terms("attr", 3))
        self._category = {word: value for word, key, value in attributes if key == "category"}
        # A notation implies a word's category by its place. New forms must not outvote training
        # on it, or the collapse would be another one when they are read back.
        self._pinned: set[str] = set()
        needs = theory.program.needs(Predicate("template_gate", 2))
        needs |= theory.program.needs(Predicate("offers", 2))
        if notation != _JSON and Predicate("category_count", 3) in needs:
            listed = {word for word, key, _ in theory.terms("listed", 3) if key == "category"}
            self._pinned = self._category.keys() - listed
        self._dress: dict[str, list[tuple[str, Attributes]]] = defaultdict(list)
        for (word, *dress), uses in sorted(Counter(_dressed(training)).items()):
            self._dress[word] += [(dress[0], dress[1])] * uses
        self._cached = cache(self._choices)
        self._implied = cache(self._implied_category)

    def choices(self, address: str, labels: frozenset[str]) -> Sequence[str]:
        kinds = frozenset(self._kinds.get(self._class[address], ()))
        return self._cached(kinds, labels if self._pinned else frozenset())

    def tree(self, filled: Filled, generator: random.Random) -> Tree:
        """Each word takes the mark and the attributes of one of its occurrences in training."""
        word, children = filled
        mark, attributes = generator.choice(self._dress.get(word) or [("", ())])
        below = [(label, self.tree(child, generator)) for label, child in children]
        return Tree(word, below, self._category.get(word, DEFAULT_CATEGORY), mark, dict(attributes))

    def _choices(self, kinds: frozenset[Hashable], labels: frozenset[str]) -> list[str]:
        return sorted(
            word
            for kind in kinds
            for word in self._words[kind]
            if word not in self._pinned or self._implied(word, labels) == self._category[word]
        )

    def _implied_category(self, word: str, labels: frozenset[str]) -> str:
        """The category with which a word is read back, above children with these labels."""
        probe = Tree("x", [("1", Tree(word, [(label, Tree("x")) for label in sorted(labels)]))])
        return parse_form(write_form(probe.example(), self._notation), self._notation).categories[1]


def _grouped(pairs: Iterable[Sequence[Any]]) -> dict[Any, list[Any]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def _dressed(examples: Iterable[Example]) -> Iterator[tuple[str, str, Attributes]]:
    for example in examples:
        length = len(example.words)
        marks, attributes = example.marks or [""] * length, example.attributes or [()] * length
        yield from zip(example.words, marks, attributes, strict=True)


def _draw(frames: Sequence[tuple[Frame, int]], generator: random.Random) -> Iterator[Filled]:
    """Every tree once. Until a frame runs out, it comes up as often as training uses it."""
    trees = [frame.shuffled(generator) for frame, _ in frames]
    due = sorted((generator.expovariate(uses), at) for at, (_, uses) in enumerate(frames))
    while due:
        time, at = heapq.heappop(due)
        if tree := next(trees[at], None):
            yield tree
            heapq.heappush(due, (time + generator.expovariate(frames[at][1]), at))


def _unseen(candidates: Iterable[Example], training: Sequence[Example]) -> Iterator[Example]:
    """Those whose trees are not in training, even with other marks or attributes."""
    by_words = _grouped((tuple(sorted(example.words)), example) for example in training)

    def bare(example: Example) -> Hashable:
        return tree_key(example._replace(marks=(), attributes=()))

    @cache
    def known(words: tuple[str, ...]) -> set[Hashable]:
        return set(map(bare, by_words[words]))

    for candidate in candidates:
        words = tuple(sorted(candidate.words))
        if words not in by_words or bare(candidate) not in known(words):
            yield candidate
