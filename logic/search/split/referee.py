"""The rules' own judgement of a division, on the sets as they would be written.

A *division* puts each row in training, dev or test, or drops it. It must keep two guarantees: under
the first *collapse* (a choice of what counts as the same) each dev or test row fails a wanted
*gate* (one of the checks G1 to G4), and under the second it is admissible. Test rows must also keep
them if dev is added to training. A *verdict* is "admissible" or the first gate that a row fails.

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
        train, dev, test, _dropped = (rows_in(division, place) for place in RowPlace)
        verdicts, refuted = self._judge(train, test)
        if dev:
            dev_ruling = self._judge(train, dev)
            verdicts |= dev_ruling.verdicts
            refuted |= dev_ruling.refuted | self._judge(train + dev, test).refuted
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

    def _judge(self, training_rows: Sequence[int], held_out_rows: Sequence[int]) -> Ruling:
        train, test = self.examples(training_rows), self.examples(held_out_rows)
        # An inventory counts a set's shapes, words and categories. `under` gives the rules over
        # the two sets under a collapse.
        inventories = self._with_primitives(Inventory.of(train)), Inventory.of(test)
        with theories_over(self.corpora, *inventories, self.criteria, train.copy, test) as under:
            failing = Judgement(under(self.fails_under)).verdicts
            passing = Judgement(under(self.passes_under)).verdicts
        refuted = {
            row
            for row, must_fail, must_pass in zip(held_out_rows, failing, passing, strict=True)
            if must_fail not in self.gates or must_pass != "admissible"
        }
        return Ruling(dict(zip(held_out_rows, failing, strict=True)), refuted)

    def _with_primitives(self, train: Inventory) -> Inventory:
        """The written training file has the corpus's primitives too, which give categories."""
        for (word, category), count in self.corpora.train.categories.items():
            if count == 0:  # a primitive, which is a row with a bare word, adds no count
                train.count_primitive(word, category)
        return train
