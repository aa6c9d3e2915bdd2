"""What `augment` may change in constituency brackets and AMR, which state no inflection.

A *swap* replaces an *occurrence* of a word by another word that training has in the same *setting*.
With no inflection to go by, the setting here is the word's neighbours.

Only brackets can be *grafted*: a subtree replaces one with the same *face*, which is its tag and
perhaps its first word. The *seams*, where the parts of the new sentence join, are always checked
against training.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator

from logic.analysis.augment.chains import AlignedRow, Draft
from logic.analysis.augment.families.family import NotationFamily, Occurrence, token_before
from logic.analysis.augment.families.splicing import extents, spliced
from logic.corpus.alignment import Alignment

# The token before a closing bracket.
_LEAF = re.compile(r"[^\s()]+(?=\s*\))")


class Graphs(NotationFamily):
    """AMR in PENMAN notation. A new word must have been seen between the same two tokens."""

    most_swaps_in_a_row = 3

    def occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        """A shared node is left alone, for "her" or "my" may mention it again."""
        for occurrence in super().occurrences(alignment):
            position, *others = occurrence.positions
            if not others:
                stop = alignment.places[position].anchor.stop
                neighbours = token_before(alignment, position), alignment.tokens[stop : stop + 1]
                setting = occurrence.setting._replace(inflection=neighbours)
                yield occurrence._replace(setting=setting)


class Constituents(NotationFamily):
    """Constituency brackets, whose leaves are the sentence's tokens."""

    words_are_tokens = True
    varies_grafts = False  # a grafted phrase keeps its own words

    def occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        """A word's setting has the tags of its siblings, which tell "slept" from "saw"."""
        example = alignment.example
        parents = example.shape.parents
        for occurrence in super().occurrences(alignment):
            position, *others = occurrence.positions
            if others:
                continue
            siblings = [n for n, parent in enumerate(parents) if parent == parents[position]]
            tags = tuple([example.categories[sibling] for sibling in siblings])
            before = token_before(alignment, position)
            follows_sibling = position - 1 in siblings
            # After a one-word sibling, that token must match. Otherwise only whether it is first.
            inflection = before if follows_sibling else not before
            setting = occurrence.setting._replace(dependents=tags, inflection=inflection)
            yield occurrence._replace(setting=setting)

    @property
    def obstacle(self) -> None:
        """Nothing prevents grafts."""
        return None

    def can_be_cut(self, alignment: Alignment) -> bool:
        """A trace or an index may point out of its subtree. Each token needs a tag of its own."""
        example = alignment.example
        has_traces = len(_LEAF.findall(example.form)) != len(alignment.tokens)
        # `extents` has one entry for each pair of brackets. A token without a tag has none.
        is_tagged = len(extents(example.form, self.notation)) == len(example.words)
        has_indices = any(example.marks)  # such as the 1 of NP-SBJ-1
        return is_tagged and not has_traces and not has_indices

    def face(self, row: AlignedRow, top: int) -> Hashable:
        """What a subtree must share with the one that it replaces: its tag, and perhaps a word.

        A lone word selects its siblings, so it replaces only itself and moves with its phrase.
        """
        if not row.children[top]:
            return row.example.categories[top], row.example.words[top]
        # Where a phrase starts with a word, as with "was" or "by", that word tells what it is for.
        starts_with_word = not row.children[top + 1]  # in preorder, its first child
        is_noun_phrase = row.example.categories[top].startswith("NP")
        first = row.tokens[row.cuts[top].start] if starts_with_word and not is_noun_phrase else ""
        return row.example.categories[top], first

    def context(self, row: AlignedRow, hole: int) -> Hashable:
        """What a hole asks of a subtree: the same face as that of the one that was cut out."""
        return self.face(row, hole)

    def has_unsure_seams(self, row: AlignedRow) -> bool:
        return True

    def form(self, draft: Draft) -> str:
        """The leaves take the draft's tokens, of which some have gained or lost a capital."""
        tokens = iter(draft.tokens)
        # A draft's chain is the pieces of training rows that it nests, from the outermost in.
        return _LEAF.sub(lambda _: next(tokens), spliced(draft.chain, self.notation))
