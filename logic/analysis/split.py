"""Split: a test set that fails under one collapse and passes under another."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from logic.analysis.coverage import VERDICTS, verdicts
from logic.analysis.parts import Part, Parts, example_facts, row_facts
from logic.analysis.search import (
    TIME_LIMIT,
    Progress,
    Search,
    Stop,
    gate_rules,
    inputs_of,
    is_steady,
    theories_over,
)
from logic.analysis.withholding import Demands, Division, Withholding
from logic.collapses import Collapse, CollapseSpec
from logic.corpus import Corpus, Example, Inventory
from logic.errors import KanlogError
from logic.files import StrPath, writing
from logic.solver.optimize import Choice, Problem
from logic.solver.text import Compound, Value, facts
from logic.tabular import Table, Tabular
from logic.theory import Criteria, SignatureKind

if TYPE_CHECKING:
    from logic.study import Study

Gate = Literal["g1", "g2", "g3"]

_PROPOSALS = 8
#: One row that stands for all that no split would take out of training.
_REST = Compound("rest")


@dataclass(frozen=True)
class Split(Tabular):
    """A corpus in three sets. If no split was found, all three are empty."""

    fails_under: str
    passes_under: str
    signature: SignatureKind
    gate: Gate | None
    seed: int
    train: Sequence[Example] = field(repr=False)
    test: Sequence[Example] = field(repr=False)
    #: Rows that could be neither tested nor trained on.
    dropped: Sequence[Example] = field(repr=False)
    #: The test examples that each gate stops under the first collapse.
    gates: Mapping[str, int]
    #: Whether it is proved that no split drops fewer rows or, if none was found, that none exists.
    optimal: bool
    stopped: Stop | None
    corpus: Corpus = field(repr=False)
    inputs: Sequence[StrPath] = field(repr=False)

    @property
    def found(self) -> bool:
        return bool(self.test)

    def write(self, folder: StrPath) -> None:
        """Copy the rows to `train` and `test` in a folder, unchanged. Primitives go to `train`."""
        if not self.found:
            raise KanlogError("there is no split to write")
        corpus = self.corpus
        train = [*corpus.primitive_lines, *(example.line for example in self.train)]
        texts = map(corpus.rows_text, (train, [example.line for example in self.test]))
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise KanlogError(f"cannot make a folder: {error.strerror}", file=str(folder)) from None
        with ExitStack() as both:  # neither file appears until both are complete
            for path, text in zip(split_paths(corpus, folder), texts, strict=True):
                out = both.enter_context(writing(path, self.inputs))
                out.write(text)
                out.flush()

    def tables(self) -> list[Table]:
        title = (
            f"A split that fails under {self.fails_under} and passes under {self.passes_under} "
            f"({self.signature} signatures)"
        )
        rows = [("train", len(self.train)), ("test", len(self.test))]
        rows += [(f"test, stopped by {gate}", n) for gate, n in self.gates.items() if n]
        rows += [("dropped", len(self.dropped))]
        return [Table(title, ["set", "examples"], rows)] if self.found else []

    def to_json(self) -> dict[str, Any]:
        return {
            "fails_under": self.fails_under,
            "passes_under": self.passes_under,
            "signature": self.signature,
            "gate": self.gate,
            "seed": self.seed,
            "found": self.found,
            "optimal": self.optimal,
            "stopped": self.stopped,
            "train": len(self.train),
            "test": len(self.test),
            "dropped": len(self.dropped),
            "primitives": len(self.corpus.primitive_lines),
            "gates": dict(self.gates),
            "dropped_lines": [example.line for example in self.dropped],
        }


def split_paths(corpus: Corpus, folder: StrPath) -> list[Path]:
    """The files that `Split.write` makes."""
    return [Path(folder, name + corpus.suffix) for name in ("train", "test")]


def split(
    study: Study,
    test_size: int,
    *,
    fails_under: CollapseSpec = "last",
    passes_under: CollapseSpec = "arg",
    gate: Gate | None = None,
    signature: SignatureKind = "set",
    seed: int = 0,
    time_limit: float = TIME_LIMIT,
    progress: Progress | None = None,
) -> Split:
    """Divide the study's training set, dropping as few rows as possible.

    With `gate`, that is the gate at which every test example stops under `fails_under`.
    """
    if gate not in (None, *get_args(Gate)):
        raise KanlogError(f"no gate is called {gate!r}", hint="use g1, g2 or g3")
    if test_size < 1:
        raise KanlogError("the test size must be at least 1")
    search = Search(study, time_limit, progress)
    criteria, corpus = Criteria(signature), study.training
    collapses = [study.collapse(fails_under), study.collapse(passes_under)]
    wanted = [gate] if gate else get_args(Gate)
    divider = _Divider(study, collapses, criteria, wanted)
    too_large = test_size >= len(corpus.examples)  # nothing would be left to train on
    with search:
        if not too_large:
            divider.find(test_size, seed, search)
    steady = all(is_steady(collapse, corpus.inventory) for collapse in collapses)
    optimal = too_large or (steady and not search.stopped)

    sets: tuple[Sequence[Example], ...] = ((), (), ())
    gates: Counter[str] = Counter()
    # Leaving rows out can change a collapse, as when a word's most frequent category changes.
    for division in reversed(divider.found):
        gone = {*division.held, *division.dropped}
        train = [example for row, example in enumerate(corpus.examples) if row not in gone]
        test, dropped = ([corpus.examples[row] for row in sorted(rows)] for rows in division)
        with theories_over(study, Inventory.of(train), Inventory.of(test), criteria) as under:
            judged = verdicts(list(map(under, collapses)), test)
        if all(first.lower() in wanted and second == "admissible" for first, second in judged):
            sets, gates = (train, test, dropped), Counter(first for first, _ in judged)
            break
        optimal = False
    return Split(
        fails_under=collapses[0].name,
        passes_under=collapses[1].name,
        signature=signature,
        gate=gate,
        seed=seed,
        train=sets[0],
        test=sets[1],
        dropped=sets[2],
        gates={name: gates[name] for name in VERDICTS[1:]},
        optimal=optimal or bool(sets[1] and not sets[2]),
        stopped=search.stopped,
        corpus=corpus,
        inputs=inputs_of(study, [fails_under, passes_under]),
    )


class _Divider:
    """The rows of a corpus as their parts under both collapses, which are held as they are."""

    def __init__(
        self, study: Study, collapses: Sequence[Collapse], criteria: Criteria, wanted: Sequence[str]
    ) -> None:
        corpus, numbers = study.training, count()
        with theories_over(study, corpus.inventory, corpus.inventory, criteria) as under:
            first, second = (Parts(under(collapse), numbers) for collapse in collapses)
        self._fails = list(map(first.of, corpus.examples))
        self._passes = list(map(second.of, corpus.examples))
        self._class_of = first.class_of | second.class_of
        self._wanted = wanted
        #: Ever better divisions.
        self.found: list[Division] = []

    def find(self, size: int, seed: int, search: Search) -> None:
        """Look for divisions until the last is the best, or it is certain that there is none."""
        withholding = self._withholding()
        shuffle = random.Random(seed)

        def keep(division: Division | None) -> None:
            if division and (not self.found or len(division.dropped) < len(self.found[-1].dropped)):
                self.found.append(division)
                search.report(f"{len(division.dropped):,} rows dropped so far")

        def keep_choices(choices: list[Choice]) -> None:
            rows: dict[str, list[int]] = {"held": [], "dropped": []}
            for name, (row,) in choices:
                rows[name].append(row)
            keep(Division(**rows))

        for _ in range(_PROPOSALS):
            keep(withholding.propose(size, shuffle))
            if self.found and not self.found[-1].dropped:
                return
            search.seconds_left()
        proposal = None
        if self.found:
            best = self.found[-1]._asdict()
            proposal = [(name, (row,)) for name, rows in best.items() for row in rows]
        problem = Problem(
            gate_rules(),
            partial(self._facts, size),
            ["search/rows.lp", "search/split.lp"],
            [("held", 1), ("dropped", 1)],
            proposal,
            seed=seed,
        )
        search.solve(problem, keep_choices)

    def _withholding(self) -> Withholding:
        return Withholding(list(map(self._demands, self._fails, self._passes)))

    def _demands(self, fails: frozenset[Part], passes: frozenset[Part]) -> Demands:
        if len(self._wanted) > 1:
            return Demands(fails, passes)
        pairs = frozenset(part for part in fails if part in self._class_of)
        classes = frozenset(map(self._class_of.__getitem__, pairs))
        by_gate = {
            "g1": (classes, ()),
            "g2": (fails - pairs, classes),
            "g3": (pairs, fails - pairs),
        }
        without, earlier = by_gate[self._wanted[0]]
        return Demands(without, passes.union(earlier))

    def _facts(self, size: int) -> str:
        testable, movable = self._withholding().scope()
        rows: dict[Value, set[Part]] = {_REST: set()}
        for row, (fails, passes) in enumerate(zip(self._fails, self._passes, strict=True)):
            rows.setdefault(row if row in movable else _REST, set()).update(fails, passes)
        examples: dict[Value, frozenset[Part]] = {}
        for row in sorted(testable):
            examples[Compound("fails", (row,))] = self._fails[row]
            examples[Compound("passes", (row,))] = self._passes[row]
        return (
            row_facts(rows, self._class_of)
            + example_facts(examples, self._class_of)
            + facts("trained", [(_REST,)])
            + facts("row", zip(sorted(movable)))
            + facts("test_size", [(size,)])
            + facts("wanted", zip(map(Compound, self._wanted)))
        )
