"""Split: a test set that fails under one collapse and passes under another."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from logic.analysis.compare import DIVERGENCE, divergence_under
from logic.corpus import Corpus, Example, Inventory, NewRow
from logic.errors import KanlogError
from logic.files import OutputFolder, StrPath
from logic.presentation import Table, Tabular, marked
from logic.search.runner import TIME_LIMIT, Progress, Search, Stop, inputs_of, is_steady
from logic.search.split.problem import SplitProblem
from logic.theory.collapses import CollapseSpec
from logic.theory.corpora import Corpora, theories_over
from logic.theory.judgement import Judgement
from logic.theory.theory import Criteria, SignatureKind
from logic.theory.verdicts import GATES, Verdict

#: What a held-out row tests, by the gate that stops it.
HELD_OUT_TYPES: dict[Verdict, str] = dict(
    zip(GATES, ("new_class", "new_signature", "new_pair", "new_compound"), strict=True)
)


@dataclass(frozen=True)
class Split(Tabular):
    """A corpus in four sets. If no split was found, all are empty."""

    fails_under: str
    passes_under: str
    #: Those of the two collapses that are too coarse on purpose.
    controls: Sequence[str]
    signature: SignatureKind
    gate: str | None
    seed: int
    train: Sequence[Example] = field(repr=False)
    #: The held-out examples have the type of the gate that stops them.
    dev: Sequence[Example] = field(repr=False)
    test: Sequence[Example] = field(repr=False)
    #: Rows that could be neither tested nor trained on.
    dropped: Sequence[Example] = field(repr=False)
    #: The test examples that each gate stops under the first collapse.
    gates: Mapping[str, int]
    #: Between training and all held-out examples, if the first collapse has compounds.
    compound_divergence: float | None
    #: Whether it is proved that no split drops fewer rows or, if none was found, that none exists.
    optimal: bool
    stopped: Stop | None
    corpus: Corpus = field(repr=False)
    inputs: Sequence[StrPath] = field(repr=False)

    @property
    def found(self) -> bool:
        return bool(self.test)

    def write(self, folder: StrPath, *, force: bool = False) -> None:
        """Copy the rows to `train`, `test` and, if there is one, `dev` in a folder.

        Held-out rows get their new type, if the file has types, and primitives go to `train`. Only
        `force` replaces files that are there.
        """
        if not self.found:
            raise KanlogError("there is no split to write")
        corpus = self.corpus
        sets: dict[str, list[int | NewRow]] = {
            "train": [*corpus.primitive_lines, *(example.line for example in self.train)],
            "test": [NewRow(example.line, type=example.type) for example in self.test],
            "dev": [NewRow(example.line, type=example.type) for example in self.dev],
        }
        made = (corpus.contents(rows, name + corpus.suffix) for name, rows in sets.items() if rows)
        contents = [content for each in made for content in each.values()]
        with split_folder(corpus, folder, bool(self.dev), self.inputs, force).writing() as files:
            for file, content in zip(files, contents, strict=True):
                file.buffer.write(content)

    def tables(self) -> list[Table]:
        fails, passes = (
            marked(c, c in self.controls) for c in (self.fails_under, self.passes_under)
        )
        title = f"A split that fails under {fails} and passes under {passes}"
        title += f" ({self.signature} signatures)"
        rows = [("train", len(self.train)), ("test", len(self.test))]
        rows[1:1] = [("dev", len(self.dev))] * bool(self.dev)
        rows += [(f"test, stopped by {gate}", n) for gate, n in self.gates.items() if n]
        rows += [("dropped", len(self.dropped))]
        return [Table(title, ["set", "examples"], rows)] if self.found else []

    def records(self) -> list[dict[str, Any]]:
        """One for each example, with the set that it goes to."""
        sets = {"train": self.train, "test": self.test, "dropped": self.dropped}
        return [
            {"set": name, **example.record(), "form": example.form}
            for name, examples in sets.items()
            for example in examples
        ]

    def to_json(self) -> dict[str, Any]:
        return {
            "fails_under": self.fails_under,
            "passes_under": self.passes_under,
            "controls": list(self.controls),
            "signature": self.signature,
            "gate": self.gate,
            "seed": self.seed,
            "found": self.found,
            "optimal": self.optimal,
            "stopped": self.stopped,
            "train": len(self.train),
            "dev": len(self.dev),
            "test": len(self.test),
            "dropped": len(self.dropped),
            "primitives": len(self.corpus.primitive_lines),
            "gates": dict(self.gates),
            "compound_divergence": self.compound_divergence,
            "dropped_lines": [example.line for example in self.dropped],
        }


def split_folder(
    corpus: Corpus,
    folder: StrPath,
    has_dev: bool,
    inputs: Sequence[StrPath] = (),
    force: bool = False,
) -> OutputFolder:
    """The files that `Split.write` makes."""
    train, test, dev = (corpus.paths(name + corpus.suffix) for name in ("train", "test", "dev"))
    return OutputFolder(folder, [*train, *test, *dev * has_dev], dev, inputs, force)


def split(
    corpora: Corpora,
    test_size: int,
    *,
    fails_under: CollapseSpec = "last",
    passes_under: CollapseSpec = "arg",
    gate: str | None = None,
    dev_size: int = 0,
    signature: SignatureKind | None = None,
    seed: int = 0,
    time_limit: float = TIME_LIMIT,
    progress: Progress | None = None,
) -> Split:
    """Divide the study's training set, dropping as few rows as possible.

    With `gate`, that is the gate at which every test example stops under `fails_under`. The
    `dev_size` development examples meet the same conditions as the test examples.
    """
    every = [each.lower() for each in GATES]
    gate = gate and gate.lower()
    if gate not in (None, *every):
        raise KanlogError(f"no gate is called {gate!r}", hint=f"use one of {', '.join(every)}")
    if test_size < 1:
        raise KanlogError("the test size must be at least 1")
    if dev_size < 0:
        raise KanlogError("the size of the development set cannot be negative")
    search = Search(corpora, time_limit, progress)
    criteria, corpus = Criteria(signature), corpora.training
    collapses = [corpora.collapse(fails_under), corpora.collapse(passes_under)]
    wanted = [gate] if gate else every
    problem = SplitProblem(corpora, collapses, criteria, wanted)
    size = test_size + dev_size
    too_large = size >= len(corpus.examples)  # nothing would be left to train on
    with search:
        if not too_large:
            problem.find(size, seed, search)
    steady = all(is_steady(collapse, Inventory(), corpus.inventory) for collapse in collapses)
    optimal = too_large or (steady and not search.stopped)
    with search:
        problem.diverge(seed, search)

    sets: tuple[Sequence[Example], ...] = ((), (), ())
    stops: dict[int, Verdict] = {}
    divergence = None
    # Leaving rows out can change a collapse, as when a word's most frequent category changes.
    for division in reversed(problem.found):
        gone = {*division.held, *division.dropped}
        train = [example for row, example in enumerate(corpus.examples) if row not in gone]
        test, dropped = ([corpus.examples[row] for row in sorted(rows)] for rows in division)
        both = Inventory.of(train), Inventory.of(test)
        with theories_over(corpora, *both, criteria, train.copy, test) as under:
            judged = list(
                zip(*(Judgement(under(each)).verdicts for each in collapses), strict=True)
            )
            if all(first.lower() in wanted and second == "admissible" for first, second in judged):
                sets = train, test, dropped
                stops = {row.line: first for row, (first, _) in zip(test, judged, strict=True)}
                if collapses[0].compound_files:
                    divergence = divergence_under(under(corpora.collapse(DIVERGENCE))).compounds
                break
        optimal = False
    dev = set(random.Random(seed).sample(sorted(stops), dev_size if stops else 0))
    held = [row._replace(type=HELD_OUT_TYPES[stops[row.line]]) for row in sets[1]]
    gates = Counter(stop for line, stop in stops.items() if line not in dev)
    return Split(
        fails_under=collapses[0].name,
        passes_under=collapses[1].name,
        controls=[collapse.name for collapse in collapses if collapse.control],
        signature=criteria.signature_for(corpora.notation),
        gate=gate,
        seed=seed,
        train=sets[0],
        dev=[example for example in held if example.line in dev],
        test=[example for example in held if example.line not in dev],
        dropped=sets[2],
        gates={name: gates[name] for name in GATES},
        compound_divergence=divergence,
        optimal=optimal or bool(sets[1] and not sets[2]),
        stopped=search.stopped,
        corpus=corpus,
        inputs=inputs_of(corpora, [fails_under, passes_under]),
    )
