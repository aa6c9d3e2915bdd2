"""What the commands assume for each notation, where the user has not said otherwise.

A *notation* is how a corpus writes its trees, such as "cogs" or "conllu". A *collapse* says what
counts as the same, and is named by its rule files, joined by "+":

    id       merges nothing
    rec      forgets repeats of a label in a path
    last     keeps only a path's last label
    arg      does that, and merges a verb's arguments
    role     merges still more, and is too coarse on purpose
    tau      merges the words of one category
    parent   adds *compounds*, pairs of words that training must have too: each word with its parent
    sibling  adds the compounds of two children of one node

The kind of *signature* says how the shapes of trees are compared: whole, as a set or a multiset of
their merged paths, or one node and its children at a time ("local").

>>> defaults_of("conllu").signature
'local'
>>> defaults_of("scan").split
CollapsePair(fails_under='last+parent', passes_under='last')
"""

from __future__ import annotations

from typing import Literal, NamedTuple

from logic.corpus.inventory import NEUTRAL, Inventory
from logic.corpus.notations import is_program

SignatureKind = Literal["set", "multiset", "local"]


class CollapsePair(NamedTuple):
    """What `split` aims at: every test example fails under the first, and passes the second."""

    fails_under: str
    passes_under: str


class Defaults(NamedTuple):
    """What the commands assume for one notation."""

    #: The collapses that `coverage`, `compare`, `explain` and `report` show.
    collapses: tuple[str, ...]
    signature: SignatureKind
    #: The collapse under which `repair` finds what is missing.
    repair: str
    split: CollapsePair
    #: The collapse under which `augment` makes rows.
    augment: str = "last"

    @property
    def has_compounds(self) -> bool:
        return WITH_NEIGHBOURS in self.collapses

    def without_siblings(self) -> Defaults:
        """The same, for a corpus whose pairs of siblings would be very many."""

        def narrowed(collapse: str) -> str:
            return collapse.removesuffix("+sibling")

        return self._replace(
            collapses=tuple(map(narrowed, self.collapses)),
            repair=narrowed(self.repair),
            split=CollapsePair(*map(narrowed, self.split)),
        )


#: Those of Maeda, Seiller and Oseki (2026), whose method kanlog implements.
PAPER_COLLAPSES = ("id", "rec", "last", "arg", "tau", "arg+tau", "role")
WITH_NEIGHBOURS = "last+parent+sibling"

NEW_ROLES = CollapsePair("last", "arg")
NEW_COMPOUNDS = CollapsePair("last+parent", "last")
NEW_NEIGHBOURS = CollapsePair(WITH_NEIGHBOURS, "last")
NEW_DEPTHS = CollapsePair("id", "last")
NEW_WORDS = CollapsePair("last", "arg+tau")
#: The pairs that `split` tries, in this order, when the one that it was given has no split.
PAIRS = (NEW_ROLES, NEW_COMPOUNDS, NEW_NEIGHBOURS, NEW_DEPTHS, NEW_WORDS)

_PAPER = Defaults(PAPER_COLLAPSES, signature="set", repair="id", split=NEW_ROLES)
# In COGS any noun suits any role, so its words and phrases may move more freely than others.
_COGS = _PAPER._replace(augment="arg+tau")
# Splits of programs mostly hold out combinations of words, which only compounds see.
_PROGRAMS = Defaults(
    (*PAPER_COLLAPSES, WITH_NEIGHBOURS),
    signature="set",
    repair=WITH_NEIGHBOURS,
    split=NEW_COMPOUNDS,
)
# The values of slots are free text, so a repair that counted them would need most of the test set.
_SLOTS = _PROGRAMS._replace(repair="arg+tau")
# In natural text whole templates almost never recur, and most sentences have some rare word.
_NATURAL_TEXT = Defaults(PAPER_COLLAPSES, signature="local", repair="arg+tau", split=NEW_ROLES)
# The labels of constituency trees are no roles, so `arg` adds nothing to `last`.
_CONSTITUENTS = _PAPER._replace(split=NEW_DEPTHS)

_BY_NOTATION = {
    "cogs": _COGS,
    "cogs-varfree": _COGS,
    "recogs": _COGS,
    "conllu": _NATURAL_TEXT,
    "penman": _NATURAL_TEXT,
    "brackets": _CONSTITUENTS,
    "top": _SLOTS,
}


def defaults_of(notation: str) -> Defaults:
    """A notation's defaults. One without a row is taken for programs, or else has the paper's."""
    return _BY_NOTATION.get(notation, _PROGRAMS if is_program(notation) else _PAPER)


def notation_of(train: Inventory, test: Inventory) -> str:
    """The notation of a study. Either set may be JSON trees, which go with any notation."""
    return train.notation if test.notation == NEUTRAL else test.notation
