"""What `augment` made, and what it could not.

A *collapse* says which addresses (paths of labels) and words count as the same, and so admits
(address, word) *pairs* that training lacks. A *swap* supplies such a pair by replacing a word of a
training row, its *host*. A *graft* replaces a whole subtree of the host. It is refused if the
tokens at a *seam*, where its parts join, look unlike training, or if the *gates*, the rules' tests
of whether training licenses an example, do not admit it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from logic.analysis.augment.grafts import Refusal
from logic.analysis.augment.ledger import Swap
from logic.analysis.augment.screen import MadeRow
from logic.corpus import Corpus, Example, NewRow
from logic.files import StrPath
from logic.presentation import Table, Tabular, marked

_REFUSALS: dict[Refusal, str] = {
    "seams": "refused: training never has the words at a seam side by side",
    "size": "refused: the tree was too large",
    "unreadable": "refused: the notation could not write the tree",
    "gates": "refused: the collapse does not admit the row",
}


@dataclass(frozen=True)
class Augmented(Tabular):
    """New training rows. Iterating gives their examples, each with the line of its host.

    The counts from `supplied` to `beyond_budget` are of newly admitted (address, word) pairs.
    """

    collapse: str
    #: Whether the collapse is too coarse on purpose.
    control: bool
    #: How many rows each pair was to have.
    times: int
    #: The most rows that were allowed.
    budget: int
    #: The deepest recursion that a graft may have.
    depth: int
    #: Some new row has the pair.
    supplied: int
    #: Of the pairs supplied, those in fewer than `times` rows.
    supplied_less_often: int
    #: No row has a place for the word's category and roles, in an inflection that is known for it.
    without_host: int
    #: Each host was used up, gave an old or a test sentence, or failed a gate.
    without_sound_row: int
    #: The budget ran out before a row was sought.
    beyond_budget: int
    #: Why no graft was tried, if none was.
    without_grafts: str | None
    #: How many grafts were tried and refused, by the reason.
    refused_grafts: Mapping[Refusal, int]
    #: How many sentences of the test set were made, and left out.
    test_sentences: int
    #: The words that no sentence shows, and so no swap puts in a new place.
    unshown: Sequence[str] = field(repr=False)
    swapped: Sequence[Swap] = field(repr=False)
    grafted: Sequence[MadeRow] = field(repr=False)
    training: Corpus = field(repr=False)
    #: The files that were read, which `write` never replaces.
    inputs: Sequence[StrPath] = field(repr=False)

    def __iter__(self) -> Iterator[Example]:
        return iter(self.examples)

    def __len__(self) -> int:
        return len(self.swapped) + len(self.grafted)

    @cached_property
    def _made(self) -> list[MadeRow]:
        """The swaps and the grafts together, in the order of their hosts."""
        rows = [*(swap.made for swap in self.swapped), *self.grafted]
        return sorted(rows, key=lambda made: made.row.line)

    @property
    def examples(self) -> list[Example]:
        return [made.example for made in self._made]

    @property
    def rows(self) -> list[NewRow]:
        return [made.row for made in self._made]

    @property
    def newly_admitted(self) -> int:
        return self.supplied + self.without_host + self.without_sound_row + self.beyond_budget

    @property
    def emptied_columns(self) -> list[str]:
        """The training file's columns that a new row leaves empty, since they might be false."""
        if not self.training.originals:  # the rows came from no file
            return []
        first_file = self.training.originals[0]
        header, columns = first_file.layout.header, first_file.stale_columns()
        return [header[column] if header else str(column + 1) for column in columns]

    def write(self, path: StrPath, *, with_training: bool = False) -> None:
        """Write the new rows as the training file is written, and if asked its own rows too."""
        # `copy_rows` copies a row that is given by its line, and edits one for a `NewRow`.
        old = [
            *(example.line for example in self.training.examples),
            *self.training.primitive_lines,
        ]
        self.training.copy_rows(
            [*old, *self.rows] if with_training else self.rows, path, self.inputs
        )

    def records(self) -> list[dict[str, Any]]:
        """One for each new row, with the line of its host. A graft has no `replaced` or `word`."""
        swaps = {id(swap.made): swap for swap in self.swapped}
        records = []
        for made in self._made:
            swap = swaps.get(id(made))
            records.append(
                {
                    **made.example.record(),
                    "form": made.example.form,
                    "output": made.row.output,
                    "made_by": "swap" if swap else "graft",
                    "replaced": swap.replaced if swap else None,
                    "word": swap.word if swap else None,
                }
            )
        return records

    def to_json(self) -> dict[str, Any]:
        names = ["collapse", "control", "times", "budget", "depth", "newly_admitted", "supplied"]
        names += ["supplied_less_often", "without_host", "without_sound_row", "beyond_budget"]
        names += ["without_grafts", "refused_grafts", "test_sentences"]
        counts = {"rows": len(self), "swaps": len(self.swapped), "grafts": len(self.grafted)}
        figures = {name: getattr(self, name) for name in names}
        return {**counts, **figures, "unshown": list(self.unshown)}

    def tables(self) -> list[Table]:
        shortfalls = [
            (f"  in fewer than {self.times:,} rows", self.supplied_less_often),
            ("no training row has a place that suits the word", self.without_host),
            (
                "no host was left that gave a new, admissible, non-test row",
                self.without_sound_row,
            ),
            (f"beyond the budget of {self.budget:,} rows", self.beyond_budget),
        ]
        pairs = [
            ("admitted by the collapse, and not in training", self.newly_admitted),
            (f"supplied, by {_rows(len(self.swapped))}", self.supplied),
            *((reason, count) for reason, count in shortfalls if count),
        ]
        title = f"{_rows(len(self), 'new ')} under {marked(self.collapse, self.control)}"
        tables = [Table(title, ("swaps: a word at a new address", "pairs"), pairs)]
        if not self.without_grafts:
            grafts = [(f"made, with recursion to depth {self.depth}", len(self.grafted))]
            grafts += [(_REFUSALS[reason], count) for reason, count in self.refused_grafts.items()]
            tables.append(Table("", ("grafts: a subtree in a new place", "rows"), grafts))
        return tables


def _rows(count: int, adjective: str = "") -> str:
    return f"{count:,} {adjective}{'row' if count == 1 else 'rows'}"
