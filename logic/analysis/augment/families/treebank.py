"""CoNLL-U, where each token gives its lemma, its inflection and its spelling.

This tells `augment` how to make new sentences from a treebank's. A *swap* replaces an *occurrence*
of a word by one that training has in the same *setting*, and edits that one line. A *graft*
replaces a noun phrase by one with the same *face*, and builds the lines anew. Its *seams*, where
the parts join, must look like something in training.

A *position* is a node of the tree, in preorder. A *token* is a word's index in the sentence, which
is its ID less 1. A *contraction* is a line such as `3-4 du`, and an *empty node* one such as `5.1`.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import count

from logic.analysis.augment.chains import AlignedRow, Draft, branches, stretches
from logic.analysis.augment.families.family import (
    NotationFamily,
    Occurrence,
    Setting,
    positions_by_word,
)
from logic.analysis.augment.sentences import capitalised, spaces_before
from logic.corpus import Corpus, Example, NewRow
from logic.corpus.alignment import Alignment

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
#: The ten cells of one line.
TokenLine = list[str]

#: Other words are part of the grammar: they are never swapped, and the seams see them as they are.
_OPEN_CLASSES = {"NOUN", "PROPN", "VERB", "ADJ", "NUM"}
_COMPLEMENTS = {"nsubj", "obj", "iobj", "ccomp", "xcomp", "expl", "compound:prt", "fixed", "flat"}
#: The dependents that tell the rest of the sentence what a phrase is for.
_MARKERS = {"case", "mark", "cc", "punct", "cop", "aux", "aux:pass", "det"}
_NOMINAL_RELATIONS = {"nsubj", "obj", "iobj", "obl", "nmod"}
_LONGEST_PHRASE = 8
#: Other comments, such as a translation or the start of a document, would be false of a new row.
_KEPT_COMMENT = re.compile(r"#\s*(sent_id|text|type)\s*=")


class Treebank(NotationFamily):
    varies_grafts = False
    most_swaps_in_a_row = 3

    def __init__(self, corpus: Corpus, notation: str) -> None:
        super().__init__(corpus, notation)
        self._row_numbers = count(1)

    def occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        """A new word has the same tags, features, complements and markers, after the same word."""
        example, lines = alignment.example, _lines(alignment.example)
        words = [cells for cells in lines if cells[ID].isdecimal()]
        uncontracted = {cells[ID] for cells in _surface(lines)}
        # The words that an enhanced dependency names, as `4:obl:in` names "in". They must stay.
        in_relations = {part for cells in lines for part in re.split("[:|]", cells[DEPS])[2:]}
        for position, *others in positions_by_word(alignment):
            word, token = example.words[position], alignment.places[position].token or 0
            cells = words[token]
            is_free = cells[ID] in uncontracted and word not in in_relations and not others
            if is_free and cells[UPOS] in _OPEN_CLASSES:
                before = _masked(words[token - 1]) if token else ""
                inflection = cells[XPOS], cells[FEATS], before
                setting = Setting(cells[UPOS], _dependents(example, position), inflection)
                spelling = cells[FORM].lower() if word.islower() else cells[FORM]
                yield Occurrence(alignment, word, (position,), setting, spelling)

    def swapped(self, old: Occurrence, word: str, spelling: str) -> NewRow | None:
        example, lines = old.alignment.example, _lines(old.alignment.example)
        surface = list(_surface(lines))
        spaces = spaces_before([cells[FORM] for cells in surface], example.sentence)
        if spaces is None:
            return None
        # The word's tokens stop at its index plus 1, which is its ID.
        id_ = str(old.alignment.places[old.positions[0]].anchor.stop)
        cells = next(cells for cells in surface if cells[ID] == id_)
        is_capital = cells[FORM][0].isupper() and (id_ == "1" or old.word.islower())
        cells[FORM] = capitalised(spelling) if is_capital else spelling
        cells[LEMMA] = "_" if cells[LEMMA] == "_" and cells[FORM] == word else word
        spacing = [note for note in cells[MISC].split("|") if note.startswith("Space")]
        cells[MISC] = "|".join(spacing) or "_"
        return self._new_row(example, lines, spaces)

    @property
    def obstacle(self) -> None:
        """Nothing prevents grafts."""
        return None

    def can_be_cut(self, alignment: Alignment) -> bool:
        """An empty node stands for an elided word, which may lie outside the subtree."""
        return not any("." in cells[ID] for cells in _lines(alignment.example))

    def spaces(self, alignment: Alignment) -> list[str] | None:
        """The later words of a contraction have no space before them."""
        surface = list(_surface(_lines(alignment.example)))
        spaces = spaces_before([cells[FORM] for cells in surface], alignment.example.sentence)
        if spaces is None:
            return None
        firsts = [int(cells[ID].partition("-")[0]) for cells in surface]
        by_id = dict(zip(firsts, spaces, strict=True))
        return [by_id.get(id_, "") for id_ in range(1, len(alignment.tokens) + 1)]

    def can_move(self, row: AlignedRow, top: int) -> bool:
        """Only short noun phrases move. Clauses and conjuncts depend on too much around them."""
        example, end = row.example, row.ends[top]
        is_nominal = example.shape.labels[top].partition(":")[0] in _NOMINAL_RELATIONS
        is_short = end - top <= _LONGEST_PHRASE
        is_plain = {"VERB", "PUNCT"}.isdisjoint(example.categories[top:end])
        return example.categories[top] in ("NOUN", "PROPN") and is_nominal and is_short and is_plain

    def face(self, row: AlignedRow, top: int) -> Hashable:
        """A phrase replaces one with the same features and markers."""
        example = row.example
        return example.categories[top], example.attributes[top], _dependents(example, top)

    def context(self, row: AlignedRow, hole: int) -> Hashable:
        return self.face(row, hole)

    def has_unsure_seams(self, row: AlignedRow) -> bool:
        return True

    def mask(self, row: AlignedRow, position: int) -> str | None:
        """What the seams see in place of a word, or None if they see the word itself."""
        category = row.example.categories[position]
        return category if category in _OPEN_CLASSES else None

    def grafted(self, draft: Draft) -> NewRow | None:
        """The lines are numbered anew. Enhanced dependencies and notes are left out."""
        host = draft.chain[0].row.example
        words: list[TokenLine] = []
        contractions: dict[int, TokenLine] = {}  # by the index of their first word
        # The runs of old tokens that make up the new sentence, in order.
        for row, start, stop in stretches(draft.chain):
            shift, lines = len(words) - start, _lines(row.example)
            words += [cells for cells in lines if cells[ID].isdecimal()][start:stop]
            for cells in (cells for cells in lines if "-" in cells[ID]):
                first, last = map(int, cells[ID].split("-"))
                if first <= start < last or first <= stop < last:
                    return None  # the cut goes through the contraction
                if start < first <= stop:
                    cells[ID] = f"{first + shift}-{last + shift}"
                    is_recased = first == 1 and row.tokens[0].islower()
                    cells[FORM] = cells[FORM].lower() if is_recased else cells[FORM]
                    contractions[first + shift - 1] = cells
        # Give each word its new ID, head and relation. `anchors` has each position's token.
        for position, token in enumerate(draft.anchors):
            if token is not None:
                head = draft.anchors[draft.parents[position]] if position else None
                cells = words[token]
                cells[ID], cells[FORM] = str(token + 1), draft.tokens[token]
                cells[HEAD], cells[DEPS] = "0" if head is None else str(head + 1), "_"
                cells[DEPREL] = draft.labels[position] or cells[DEPREL]
        if draft.chain[0].row.is_capitalised:
            for cells in words[0], contractions.get(0, words[0]):
                cells[FORM] = capitalised(cells[FORM])

        # Put each contraction before its words, and note where no space follows.
        lines = []
        for index, cells in enumerate(words):
            cells[MISC] = "_"
            lines += [contractions[index], cells] if index in contractions else [cells]
        surface = list(_surface(lines))
        spaces = [draft.spaces[int(cells[ID].partition("-")[0]) - 1] for cells in surface]
        for cells, space in zip(surface, [*spaces[1:], " "], strict=True):
            cells[MISC] = "_" if space else "SpaceAfter=No"
        return self._new_row(host, lines, spaces)

    def _new_row(self, host: Example, lines: list[TokenLine], spaces: Sequence[str]) -> NewRow:
        """A row with the host's `sent_id` and a number after it."""
        comments = [
            f"{line}.{next(self._row_numbers)}" if kept[1] == "sent_id" else line
            for line in host.form.split("\n")
            if (kept := _KEPT_COMMENT.match(line))
        ]
        tokens = zip(spaces, _surface(lines), strict=True)
        sentence = "".join([space + cells[FORM] for space, cells in tokens])
        form = "\n".join([*comments, *map("\t".join, lines)])
        return NewRow(host.line, sentence if host.sentence else None, form)


def _lines(example: Example) -> list[TokenLine]:
    """The cells of every line but the comments, in new lists that may be edited."""
    return [line.split("\t") for line in example.form.split("\n") if line[0] != "#"]


def _surface(lines: list[TokenLine]) -> Iterator[TokenLine]:
    """The tokens of the text: a contraction stands for its words, and an empty node for nothing."""
    covered = 0  # the last ID of the latest contraction
    for cells in lines:
        if "-" in cells[ID]:
            covered = int(cells[ID].partition("-")[2])
            yield cells
        elif "." not in cells[ID] and int(cells[ID]) > covered:
            yield cells


def _masked(cells: TokenLine) -> str:
    return cells[UPOS] if cells[UPOS] in _OPEN_CLASSES else cells[FORM].lower()


def _dependents(example: Example, position: int) -> frozenset[tuple[str, str]]:
    """The labels of a word's complements, and those of its markers with their words."""
    labels = example.shape.labels
    return frozenset(
        (labels[child], example.words[child] if labels[child] in _MARKERS else "")
        for child in branches(example.shape.parents).children[position]
        if labels[child] in _MARKERS or labels[child] in _COMPLEMENTS
    )
