"""What `augment` must know of each family of notations, to swap words and graft subtrees.

A *notation* is a way to write a tree as text, its *form*. A *family* is a class that says what may
be replaced in a notation's rows, and writes the new ones. The general answers are in `swapping.py`
for swaps, and in `family.py` for grafts. The subclasses in `_FAMILIES` say what differs.
"""

from __future__ import annotations

from dataclasses import replace

from logic.analysis.augment.families.amr import Graphs
from logic.analysis.augment.families.cogs import Cogs
from logic.analysis.augment.families.constituents import Constituents
from logic.analysis.augment.families.family import NotationFamily
from logic.analysis.augment.families.json_trees import JsonTrees
from logic.analysis.augment.families.programs import Programs, Slots, Sql
from logic.analysis.augment.families.scan import Scan
from logic.analysis.augment.families.treebank import Treebank
from logic.corpus import Corpus
from logic.corpus.notations import properties, without_dialect
from logic.errors import CorpusError

__all__ = ["NotationFamily", "family_of"]

_FAMILIES: dict[str, type[NotationFamily]] = {
    "cogs": Cogs,
    "cogs-varfree": Cogs,
    "recogs": Cogs,
    "conllu": Treebank,
    "brackets": Constituents,
    "penman": Graphs,
    "top": Slots,
    "sql": Sql,
    "scan": Scan,
    "json": JsonTrees,
}


def family_of(corpus: Corpus, notation: str) -> NotationFamily:
    """The family for a training set. If only some rows have a sentence, the others are not used."""
    # `outputs` are what a model should write where the form is its input, as SCAN's actions are.
    if corpus.outputs and notation != "scan":
        raise CorpusError(
            "these forms are inputs, and there is no telling how their outputs would change",
            file=corpus.inventory.files[0].path if corpus.inventory.files else None,
        )
    if with_sentences := [example for example in corpus.examples if example.sentence.strip()]:
        corpus = replace(corpus, examples=with_sentences)
    usual = Programs if properties(notation).is_program else NotationFamily
    return _FAMILIES.get(without_dialect(notation), usual)(corpus, notation)
