"""How `augment` makes new sentences from a CoNLL-U treebank's.

A *swap* replaces an *occurrence* of a word by one that training has in the same *setting*, and
edits that one line. So "The owls sleep" may become "The cats sleep", but not "The cat sleep".

A *graft* replaces a noun phrase by one with the same *face*: its features and its function words.
So "in the barn" may give way to "in the old house", but not to "of a house". The lines are then
built anew. The *seams*, where the parts join, must look like something in training.

A *position* is a node of the tree, in preorder. Its *place* has its word's `token`, which is its
index in the sentence, or its ID less 1. A *contraction* is a line such as `3-4 du`, and the
*surface* is the tokens as the text has them: `du`, and not `de le`.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from logic.analysis.augment.chains import stretches
from logic.analysis.augment.drafts import Draft
from logic.analysis.augment.families.conllu_lines import TokenLine, surface_lines, token_lines
from logic.analysis.augment.families.family import NotationFamily
from logic.analysis.augment.families.occurrences import Occurrence, Setting, positions_by_word
from logic.analysis.augment.rows import AlignedRow, branches
from logic.analysis.augment.sentences import capitalised, joined, spaces_before
from logic.corpus import Corpus, Example, NewRow
from logic.corpus.alignment import Alignment

#: Other words are part of the grammar: they are never swapped, and the seams see them as they are.
_OPEN_CLASSES = {"NOUN", "PROPN", "VERB", "ADJ", "NUM"}
_COMPLEMENTS = {"nsubj", "obj", "iobj", "ccomp", "xcomp", "expl", "compound:prt", "fixed", "flat"}
#: The dependents that tell the rest of the sentence what a phrase is for.
_MARKERS = {"case", "mark", "cc", "punct", "cop", "aux", "aux:pass", "det"}
_NOMINAL_RELATIONS = {"nsubj", "obj", "iobj", "obl", "nmod"}
_LONGEST_PHRASE = 8
#: Other comments, such as a translation or the start of a document, would be false of a new row.
_KEPT_COMMENT = re.compile(r"#\s*(?P<key>sent_id|text|type)\s*=")


class Treebank(NotationFamily):
    varies_grafts = False  # a grafted phrase keeps its own words
    most_swaps_in_a_row = 3

    def __init__(self, corpus: Corpus, notation: str) -> None:
        super().__init__(corpus, notation)
        self._row_numbers = count(1)

    # Swaps

    def occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        """A new word has the same tags, features, complements and markers, after the same word."""
        example, lines = alignment.example, token_lines(alignment.example.form)
        word_lines = [line for line in lines if line.is_word]
        uncontracted_ids = {line.id for line in surface_lines(lines)}
        # The words that an enhanced dependency names, as `4:obl:in` names "in". They must stay.
        enhanced = [line.deps for line in lines if line.deps != "_"]
        relations = (relation for deps in enhanced for relation in deps.split("|"))
        in_relations = {part for relation in relations for part in relation.split(":")[2:]}
        for position, *further_positions in positions_by_word(alignment):
            word, token = example.words[position], alignment.places[position].token or 0
            line = word_lines[token]
            # Such a word is written in a second place, which editing its line would not change.
            is_tied = further_positions or line.id not in uncontracted_ids or word in in_relations
            if is_tied or line.upos not in _OPEN_CLASSES:
                continue
            before = _tag_or_function_word(word_lines[token - 1]) if token else ""
            inflection = line.xpos, line.feats, before
            setting = Setting(line.upos, _dependents(example, position), inflection)
            spelling = line.form.lower() if word.islower() else line.form
            yield Occurrence(alignment, word, (position,), setting, spelling)

    def swapped(self, old: Occurrence, word: str, spelling: str) -> NewRow | None:
        """The row with another lemma and spelling in one line. Of its notes, only spacing stays."""
        example = old.alignment.example
        lines = token_lines(example.form)
        surface = surface_lines(lines)
        spaces = spaces_before([line.form for line in surface], example.sentence)
        if spaces is None:
            return None
        token = old.alignment.places[old.positions[0]].token or 0
        line = [line for line in lines if line.is_word][token]
        # The capital stays unless it is the old word's own, as that of a name is.
        keeps_capital = line.form[0].isupper() and (token == 0 or old.word.islower())
        line.form = capitalised(spelling) if keeps_capital else spelling
        needs_no_lemma = line.lemma == "_" and line.form == word
        line.lemma = "_" if needs_no_lemma else word
        line.misc = (
            "|".join(note for note in line.misc.split("|") if note.startswith("Space")) or "_"
        )
        return self._new_row(example, lines, joined([line.form for line in surface], spaces))

    # Grafts

    @property
    def why_no_grafts(self) -> None:
        """Nothing prevents grafts."""
        return None

    def can_be_cut(self, alignment: Alignment) -> bool:
        """An empty node stands for an elided word, which may lie outside the subtree."""
        return not any(line.is_empty_node for line in token_lines(alignment.example.form))

    def spaces(self, alignment: Alignment) -> list[str] | None:
        """The space before each word. The later words of a contraction have none."""
        surface = surface_lines(token_lines(alignment.example.form))
        surface_spaces = spaces_before([line.form for line in surface], alignment.example.sentence)
        if surface_spaces is None:
            return None
        spaces = [""] * len(alignment.tokens)
        for line, space in zip(surface, surface_spaces, strict=True):
            spaces[line.word_indices.start] = space
        return spaces

    def can_move(self, row: AlignedRow, top: int) -> bool:
        """Only short noun phrases move. Clauses and conjuncts depend on too much around them."""
        example, end = row.example, row.ends[top]  # the subtree's positions stop before `end`
        is_nominal = example.shape.labels[top].partition(":")[0] in _NOMINAL_RELATIONS
        is_short = end - top <= _LONGEST_PHRASE
        is_plain = {"VERB", "PUNCT"}.isdisjoint(example.categories[top:end])
        return example.categories[top] in ("NOUN", "PROPN") and is_nominal and is_short and is_plain

    def face(self, row: AlignedRow, top: int) -> Hashable:
        """What a phrase looks like from outside: its tag, features, complements and markers."""
        example = row.example
        return example.categories[top], example.attributes[top], _dependents(example, top)

    def context(self, row: AlignedRow, hole: int) -> Hashable:
        """What a hole asks of a phrase: the same face as that of the one that was cut out."""
        return self.face(row, hole)

    def has_unsure_seams(self, row: AlignedRow) -> bool:
        """In natural text, the seams are always checked."""
        return True

    def mask(self, row: AlignedRow, position: int) -> str | None:
        """What the seams see in place of a word, or None if they see the word itself."""
        category = row.example.categories[position]
        return category if category in _OPEN_CLASSES else None

    def grafted(self, draft: Draft) -> NewRow | None:
        """The row of a *draft*, a graft's tokens and tree. It has no enhanced dependencies."""
        copied = _copied_lines(draft)
        if copied is None:
            return None
        words, contractions = copied
        _attach(words, draft)
        lines = []
        for index, word in enumerate(words):
            word.misc = "_"
            lines += [contractions[index], word] if index in contractions else [word]
        if draft.host.is_capitalised:
            for line in lines[0], words[0]:  # these differ if a contraction comes first
                line.form = capitalised(line.form)
        surface = surface_lines(lines)
        spaces = [draft.spaces[line.word_indices.start] for line in surface]
        for line, space_after in zip(surface, [*spaces[1:], " "], strict=True):
            line.misc = "_" if space_after else "SpaceAfter=No"
        sentence = joined([line.form for line in surface], spaces)
        return self._new_row(draft.host.example, lines, sentence)

    def _new_row(self, host: Example, lines: list[TokenLine], sentence: str) -> NewRow:
        """A row with the `sent_id` of the row that it was made from, and a number after it."""
        comments = [
            f"{text}.{next(self._row_numbers)}" if kept["key"] == "sent_id" else text
            for text in host.form.split("\n")
            if (kept := _KEPT_COMMENT.match(text))
        ]
        form = "\n".join([*comments, *map(str, lines)])
        return NewRow(host.line, sentence if host.sentence else None, form)


class _CopiedLines(NamedTuple):
    #: In the new sentence's order. They still have their old IDs and heads.
    words: list[TokenLine]
    #: By the index of their first word in the new sentence. They have their new IDs.
    contractions: dict[int, TokenLine]


def _copied_lines(draft: Draft) -> _CopiedLines | None:
    """The old lines that a graft is made of, or None if a cut goes through a contraction."""
    words: list[TokenLine] = []
    contractions: dict[int, TokenLine] = {}
    # Each stretch is a run of one training row's words, from `start` to before `stop`.
    for row, start, stop in stretches(draft.chain):
        lines, shift = token_lines(row.example.form), len(words) - start
        words += [line for line in lines if line.is_word][start:stop]
        for line in [line for line in lines if line.is_contraction]:
            old = line.word_indices
            if start in old[1:] or stop in old[1:]:
                return None
            if start <= old.start < stop:
                line.id = f"{old.start + shift + 1}-{old.stop + shift}"
                # `row.tokens` has no capital that only starts the sentence.
                if old.start == 0 and row.tokens[0].islower():
                    line.form = line.form.lower()
                contractions[old.start + shift] = line
    return _CopiedLines(words, contractions)


def _attach(words: Sequence[TokenLine], draft: Draft) -> None:
    """Give each word's line the ID, spelling, head and relation that it has in the draft."""
    for position, token in enumerate(draft.token_indices):
        if token is None:  # the node that kanlog adds above several roots
            continue
        head_token = draft.token_indices[draft.parents[position]] if position else None
        line = words[token]
        line.id, line.form = str(token + 1), draft.tokens[token]
        line.head = "0" if head_token is None else str(head_token + 1)
        line.deprel = draft.labels[position] or line.deprel  # the tree's root has no label
        line.deps = "_"


def _tag_or_function_word(line: TokenLine) -> str:
    return line.upos if line.upos in _OPEN_CLASSES else line.form.lower()


def _dependents(example: Example, position: int) -> frozenset[tuple[str, str]]:
    """The labels of a word's complements, and those of its markers with their words."""
    labels = example.shape.labels
    return frozenset(
        (labels[child], example.words[child] if labels[child] in _MARKERS else "")
        for child in branches(example.shape.parents).children[position]
        if labels[child] in _MARKERS or labels[child] in _COMPLEMENTS
    )
