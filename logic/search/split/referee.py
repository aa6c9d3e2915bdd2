"""The rules' own judgement of a division, on the sets as they would be written.

A *division* puts each row in training, dev or test, or drops it. It must keep two guarantees: under
the first *collapse* (a choice of what counts as the same) each held-out row fails a wanted gate,
and under the second it is admissible. Test rows must keep them against training with dev added too.

The search holds both collapses fixed. But moving rows can change a collapse, as when a word gets
another most frequent category, and a user may have edited the gates. So nothing is given out that
the rules have not judged afresh, just as `coverage` and `compare` would.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from logic.analysis.compare import DIVERGENCE, Divergence, divergence_under
from logic.corpus import Example, Inventory
from logic.search.split.task import Division, RowPlace, rows_in
from logic.theory.collapses import Collapse
from logic.theory.corpora import Corpora, theories_over
from logic.theory.judgement import Judgement
from logic.theory.theory import Criteria
from logic.theory.verdicts import Gate, Verdict


class Ruling(NamedTuple):
    """What the rules say of the held-out rows, each of which is known by its index."""

    #: Under the failing collapse, against training.
    verdicts: dict[int, Verdict]
    #: The rows that break a guarantee.
    refuted: set[int]


class Referee(NamedTuple):
    """Judges divisions of a study's training set."""

    corpora: Corpora
    fails_under: Collapse
    passes_under: Collapse
    criteria: Criteria
    #: The verdicts that a held-out row may have under the failing collapse.
    gates: Collection[Gate]

    def judge(self, division: Division) -> Ruling:
        train, dev, test, _ = (rows_in(division, place) for place in RowPlace)  # row numbers
        verdicts, refuted = self._judge(train, test)
        if dev:
            of_dev = self._judge(train, dev)
            verdicts |= of_dev.verdicts
            refuted |= of_dev.refuted | self._judge(train + dev, test).refuted
        return Ruling(verdicts, refuted)

    def divergence(self, division: Division) -> Divergence:
        """How far the test set's frequencies of words and of word pairs are from training's."""
        train = self.examples(rows_in(division, RowPlace.TRAIN))
        test = self.examples(rows_in(division, RowPlace.TEST))
        inventories = Inventory.of(train), Inventory.of(test)
        with theories_over(self.corpora, *inventories, Criteria(), train.copy, test) as under:
            return divergence_under(under(self.corpora.collapse(DIVERGENCE)))

    def examples(self, rows: Sequence[int]) -> list[Example]:
        examples = self.corpora.training.examples
        return [examples[row] for row in rows]

    def _judge(self, training_rows: Sequence[int], held_rows: Sequence[int]) -> Ruling:
        train, held = self.examples(training_rows), self.examples(held_rows)
        # An inventory counts a set's words and categories. `under` gives a collapse's theory over
        # the two sets, and a verdict is "admissible" or the first gate (check) that a row fails.
        inventories = self._with_primitives(Inventory.of(train)), Inventory.of(held)
        with theories_over(self.corpora, *inventories, self.criteria, train.copy, held) as under:
            failing = Judgement(under(self.fails_under)).verdicts
            passing = Judgement(under(self.passes_under)).verdicts
        ruling = Ruling(dict(zip(held_rows, failing, strict=True)), set())
        for row, first, second in zip(held_rows, failing, passing, strict=True):
            if first not in self.gates or second != "admissible":
                ruling.refuted.add(row)
        return ruling

    def _with_primitives(self, train: Inventory) -> Inventory:
        """The written training file has the corpus's primitives too, which give categories."""
        for (word, category), count in self.corpora.train.categories.items():
            if count == 0:  # a primitive, which is a row with a bare word, adds no count
                train.count_primitive(word, category)
        return train
