"""The result of `split`: its sets, its figures and its files.

`split` holds out examples that fail under one *collapse* (a choice of what counts as the same) and
pass under another. A *gate*, G1 to G4, is the test at which an example fails. The *divergences*,
from 0 to 1, say how far the test set's words (atoms) and word pairs (compounds) are from
training's. *Primitives* are rows with a bare word, which always stay in training.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from logic.analysis.compare import Divergence
from logic.corpus import Corpus, Example
from logic.errors import KanlogError
from logic.files import OutputFolder, StrPath
from logic.presentation import Table, Tabular, marked
from logic.search.runner import Stop
from logic.theory.theory import SignatureKind
from logic.theory.verdicts import GATES, Verdict


class Alternative(NamedTuple):
    """Options that do give a split, if the others stay as they were and no bound is set."""

    fails_under: str
    passes_under: str
    test_size: int


@dataclass(frozen=True)
class Split(Tabular):
    """A corpus in four sets, whose examples are unchanged. If no split was found, all are empty."""

    fails_under: str
    passes_under: str
    #: Those of the two collapses that are too coarse on purpose.
    controls: Sequence[str]
    #: How gate G2 compares a tree's structure with training's.
    signature: SignatureKind
    #: The gate that was asked to stop every held-out example, or None if any may.
    gate: str | None
    seed: int
    #: Whether it is proved that no split drops fewer rows or, if none was found, that none exists.
    optimal: bool
    #: Whether more effort could give a proof. It cannot if moving rows can change a collapse, or if
    #: the shipped rules were edited.
    is_provable: bool
    #: What cut the search short. Only then can the same seed give another result.
    stopped: Stop | None
    #: The corpus that was split.
    corpus: Corpus = field(repr=False)
    #: The files that were read, which `write` never replaces.
    inputs: Sequence[StrPath] = field(repr=False)
    train: Sequence[Example] = field(default=(), repr=False)
    #: Held out like `test`, if a development set was asked for.
    dev: Sequence[Example] = field(default=(), repr=False)
    test: Sequence[Example] = field(default=(), repr=False)
    #: Rows that could be neither held out nor trained on.
    dropped: Sequence[Example] = field(default=(), repr=False)
    #: By its line, the gate that stops each held-out example under the first collapse.
    verdicts: Mapping[int, Verdict] = field(default_factory=dict, repr=False)
    #: Between `train` and `test`, as `compare` gives it for the written files.
    divergence: Divergence | None = None
    #: If only the bound on the atom divergence stood in the way, the least that was reached.
    least_atom_divergence: float | None = None
    #: If no split was found and no bound was the cause, other options that have one.
    alternatives: Sequence[Alternative] = ()

    @property
    def found(self) -> bool:
        return bool(self.test)

    @property
    def gates(self) -> dict[str, int]:
        """How many test examples each gate stops under the first collapse."""
        counts = Counter(self.verdicts[example.line] for example in self.test)
        return {gate: counts[gate] for gate in GATES}

    @property
    def atom_divergence(self) -> float | None:
        return self.divergence.atoms if self.divergence else None

    @property
    def compound_divergence(self) -> float | None:
        return self.divergence.compounds if self.divergence else None

    def write(self, folder: StrPath, *, force: bool = False) -> None:
        """Copy the rows, unchanged, to `train`, `test` and any `dev` in a folder.

        Primitives go to `train`. Only `force` replaces files that are there.
        """
        if not self.found:
            raise KanlogError("there is no split to write")
        corpus = self.corpus
        lines = {name: [example.line for example in rows] for name, rows in self._sets().items()}
        lines["train"] += corpus.primitive_lines
        contents: list[bytes] = []
        for name in _file_names(has_dev=bool(self.dev)):
            # A set may take several files, as with parallel text. They are in the folder's order.
            contents += corpus.contents(lines[name], name + corpus.suffix).values()
        with split_folder(corpus, folder, bool(self.dev), self.inputs, force).writing() as files:
            for file, content in zip(files, contents, strict=True):
                file.buffer.write(content)

    def tables(self) -> list[Table]:
        if not self.found:
            return []
        fails = marked(self.fails_under, self.fails_under in self.controls)
        passes = marked(self.passes_under, self.passes_under in self.controls)
        title = f"A split that fails under {fails} and passes under {passes}"
        rows = [("train", len(self.train))]
        if self.dev:
            rows.append(("dev", len(self.dev)))
        rows.append(("test", len(self.test)))
        rows += [(f"test, stopped by {gate}", count) for gate, count in self.gates.items() if count]
        rows.append(("dropped", len(self.dropped)))
        return [Table(f"{title} ({self.signature} signatures)", ["set", "examples"], rows)]

    def records(self) -> list[dict[str, Any]]:
        """One for each example, with its set and, if it is held out, the gate that stops it."""
        return [
            {
                "set": name,
                **example.record(),
                "form": example.form,
                "verdict": self.verdicts.get(example.line),
            }
            for name, examples in self._sets().items()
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
            **{name: len(examples) for name, examples in self._sets().items()},
            "primitives": len(self.corpus.primitive_lines),
            "gates": self.gates,
            "atom_divergence": self.atom_divergence,
            "compound_divergence": self.compound_divergence,
            "dropped_lines": [example.line for example in self.dropped],
            "least_atom_divergence": self.least_atom_divergence,
            "alternatives": [alternative._asdict() for alternative in self.alternatives],
        }

    def _sets(self) -> dict[str, Sequence[Example]]:
        return {"train": self.train, "dev": self.dev, "test": self.test, "dropped": self.dropped}


def split_folder(
    corpus: Corpus,
    folder: StrPath,
    has_dev: bool,
    inputs: Sequence[StrPath] = (),
    force: bool = False,
) -> OutputFolder:
    """The files that `Split.write` makes. An earlier `dev` must not stay beside them."""
    names = [path for name in _file_names(has_dev) for path in corpus.paths(name + corpus.suffix)]
    stale = corpus.paths("dev" + corpus.suffix)
    return OutputFolder(folder, names, stale, inputs, force)


def _file_names(has_dev: bool) -> list[str]:
    return ["train", "test", "dev"] if has_dev else ["train", "test"]
