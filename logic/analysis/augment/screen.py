"""The checks that every new row must pass, and the count of those that did not.

A new row is a *swap*, a training row (its *host*) with one word replaced, or a *graft*, whose
*draft* is a tree joined from several rows. A *form* is the text of a tree, and the *gates* test
whether training licenses an example under the collapse in use.

As each row is made, its form is parsed again and must give the intended tree, and its sentence must
be in neither corpus. Later, `admissible` has the rules' gates judge many rows at once.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from logic.analysis.augment.chains import Draft
from logic.analysis.augment.families.family import NotationFamily, Occurrence
from logic.analysis.augment.sentences import text_key
from logic.corpus import Example, Inventory, NewRow
from logic.corpus.example import Parsed
from logic.corpus.notations import parser
from logic.errors import KanlogError
from logic.theory.collapses import Collapse
from logic.theory.corpora import Corpora, theories_over
from logic.theory.judgement import Judgement
from logic.theory.theory import Criteria

#: The type of a grafted row. That of its host, such as `pp_4`, would no longer be true.
GRAFT = "graft"

#: Why a graft was refused. Its maker counts all but "unreadable" into `Screen.refused`.
Refusal = Literal["seams", "size", "unreadable", "gates"]


class Made(NamedTuple):
    """A new row as it will be written, and as it reads back."""

    row: NewRow
    example: Example


class Screen:
    """Checks the rows of one run, and remembers their sentences so that none is made twice."""

    def __init__(
        self,
        corpora: Corpora,
        collapse: Collapse,
        family: NotationFamily,
        progress: Callable[[str], object],
    ) -> None:
        self._corpora, self._collapse, self._progress = corpora, collapse, progress
        self._parse = parser(family.notation)
        # A sentence with two forms would teach a model nothing.
        self._taken = set(map(text_key, family.corpus.examples))
        self._in_test = set(map(text_key, corpora.test.examples))
        self._proposed = 0
        # A type that names a domain, and not a structure, stays true of a graft.
        self._keeps_types = family.corpus.types_are_domains
        #: The test sentences that were made, and left out.
        self.left_out: set[str] = set()
        #: How many grafts were refused, by the reason.
        self.refused: Counter[Refusal] = Counter()

    def swap(self, row: NewRow | None, old: Occurrence, word: str) -> Made | None:
        """The row, if it is new, and its form is the host's tree with just this change."""
        host = old.alignment.example
        words = tuple([word if each == old.word else each for each in host.words])
        expected = host.shape, words, host.categories, host.marks, host.attributes
        if row is None or (parsed := self._read(row)) != expected:
            return None
        assert parsed
        return self._if_new(row, parsed, host.type)

    def graft(self, row: NewRow | None, draft: Draft) -> Made | None:
        """The row, if it is new, and its form reads back as the draft's tree."""
        parsed = self._read(row) if row else None
        if not (row and parsed and _is_tree_of(draft, parsed)):
            self.refused["unreadable"] += 1
            return None
        type_ = draft.chain[0].row.example.type
        if type_ and not self._keeps_types:
            type_, row = GRAFT, row._replace(type=GRAFT)
        return self._if_new(row, parsed, type_)

    def admissible(self, made: Sequence[Made]) -> list[bool]:
        """The gates' verdict on each row, with the rows as a test set."""
        if not made:
            return []
        self._progress(f"judging {len(made):,} new rows")
        corpora, examples = self._corpora, [each.example for each in made]
        inventory = Inventory.of(examples)
        inventory.notation = corpora.train.notation
        # Local signatures judge each node with its children, so a graft's whole shape may be new.
        sets, criteria = (corpora.train, inventory), Criteria(signature="local")
        with theories_over(corpora, *sets, criteria, corpora.training_trees, examples) as under:
            verdicts = Judgement(under(self._collapse)).verdicts
        return [verdict == "admissible" for verdict in verdicts]

    def _read(self, row: NewRow) -> Parsed | None:
        try:
            return self._parse(row.form or "")
        except KanlogError:
            return None

    def _if_new(self, row: NewRow, parsed: Parsed, type_: str) -> Made | None:
        example = Example(row.line, row.sentence or "", type_, *parsed, row.form or "")
        key = text_key(example)
        if key in self._taken:
            return None
        if key in self._in_test:
            self.left_out.add(key)
            return None
        self._taken.add(key)
        self._proposed += 1
        if self._proposed % 1000 == 0:
            self._progress(f"rows made: {self._proposed:,}")
        return Made(row, example)


def _is_tree_of(draft: Draft, parsed: Parsed) -> bool:
    """Whether a form that was read has the draft's shape and words.

    Letter case is ignored, for a word that is a token may have moved to or from the start.
    """
    shape, words, *_ = parsed
    has_shape = list(shape.parents) == draft.parents and list(shape.labels) == draft.labels
    return has_shape and "\t".join(words).lower() == "\t".join(draft.words).lower()
