"""The checks that every new training row must pass, however it was made.

A row has a sentence and a *form*, the text of its tree. There are three checks:

1. `parsed` reads the form again, so that the row's maker can compare it with the intended tree.
2. `if_new` drops a row whose input is in the training set, in the test set, or was made before.
   A row's *input* is what a model is given: its sentence, or its form if it has no sentence.
   Where the new row or the test row has no sentence, their trees are compared.
3. `admissible` asks the *gates*, the rules that say whether training licenses an example under the
   collapse in use. That is slow to set up, so it takes many rows at once.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from logic.analysis.augment.families import NotationFamily
from logic.corpus import Example, Inventory, NewRow, tree_key
from logic.corpus.example import Parsed
from logic.corpus.inventory import sentence_key
from logic.corpus.memo import Memo
from logic.corpus.notations import parser
from logic.errors import KanlogError
from logic.theory.collapses import Collapse
from logic.theory.corpora import Corpora, theories_over
from logic.theory.judgement import Judgement
from logic.theory.theory import Criteria


class MadeRow(NamedTuple):
    """A new row as it will be written, and as it reads back."""

    row: NewRow
    example: Example


class Screen:
    """Checks the rows of one run, and remembers their inputs so that none is made twice."""

    def __init__(
        self,
        corpora: Corpora,
        collapse: Collapse,
        family: NotationFamily,
        progress: Callable[[str], object],
    ) -> None:
        self._corpora, self._collapse, self._progress = corpora, collapse, progress
        self._parse = parser(family.notation)
        #: The inputs of training and of the new rows. One with two forms would teach nothing.
        self._taken = {_input_key(example) for example in family.corpus.examples}
        self._made_count = 0
        test = corpora.test.examples
        self._test_sentences = {sentence_key(example.sentence) for example in test} - {""}
        has_sentences = any(example.sentence for example in family.corpus.examples)
        #: The test rows that only their trees can identify, by their words.
        self._tests_by_words: dict[frozenset[str], list[Example]] = defaultdict(list)
        for example in test:
            if not (has_sentences and example.sentence):
                self._tests_by_words[frozenset(example.words)].append(example)
        #: By the same words, the keys of those trees. They are made when a new row has the words.
        self._test_trees: Memo[frozenset[str], set[Hashable]] = Memo(
            lambda words: set(map(tree_key, self._tests_by_words[words]))
        )
        #: The inputs that were made, and left out for being in the test set.
        self.left_out: set[str] = set()

    def parsed(self, row: NewRow) -> Parsed | None:
        """The tree of a row's form, or None if the form is malformed."""
        try:
            return self._parse(row.form or "")
        except KanlogError:
            return None

    def if_new(self, row: NewRow, parsed: Parsed, type_: str) -> MadeRow | None:
        """The row with its example, unless its input is taken. From now on, it is."""
        example = Example(row.line, row.sentence or "", type_, *parsed, row.form or "")
        key = _input_key(example)
        if key in self._taken:
            return None
        if key in self._test_sentences or self._has_test_tree(example):
            self.left_out.add(key)
            return None
        self._taken.add(key)
        self._made_count += 1
        if self._made_count % 1000 == 0:
            self._progress(f"rows made: {self._made_count:,}")
        return MadeRow(row, example)

    def admissible(self, rows: Sequence[MadeRow]) -> list[bool]:
        """The gates' verdict on each row, with the rows as a test set."""
        if not rows:
            return []
        self._progress(f"judging {len(rows):,} new rows")
        corpora, examples = self._corpora, [made.example for made in rows]
        as_test_set = Inventory.of(examples)
        as_test_set.notation = corpora.train.notation
        # Local signatures judge each node with its children, so a row's whole shape may be new.
        criteria = Criteria(signature="local")
        with theories_over(
            corpora, corpora.train, as_test_set, criteria, corpora.training_trees, examples
        ) as theory_under:
            verdicts = Judgement(theory_under(self._collapse)).verdicts
        return [verdict == "admissible" for verdict in verdicts]

    def _has_test_tree(self, example: Example) -> bool:
        """Forms would not do, since a test row may be written in another way, or have no form."""
        words = frozenset(example.words)
        return words in self._tests_by_words and tree_key(example) in self._test_trees[words]


def _input_key(example: Example) -> str:
    """What two rows share if a model would take them for one input, case and spacing aside."""
    return sentence_key(example.sentence or example.form)
