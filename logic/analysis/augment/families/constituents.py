"""What `augment` may change in constituency trees, such as `(S (NP (N Bo)) (VP (V slept)))`.

A *position* is a node of the tree, numbered in preorder. Its category is its tag, and a leaf such
as `(N Bo)` is one node, whose word is its token.

A *swap* makes a new row by replacing an *occurrence* of a token with another that training has in
the same *setting*. Brackets state no inflection, so the setting here is the token's neighbours.

A *graft* replaces a subtree by one with the same *face*, which is its tag and perhaps its first
word. The *seams*, where the parts of the new sentence join, are always checked against training.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator

from logic.analysis.augment.drafts import Draft
from logic.analysis.augment.families.family import NotationFamily
from logic.analysis.augment.families.occurrences import Occurrence, token_before
from logic.analysis.augment.families.splicing import extents, spliced
from logic.analysis.augment.rows import AlignedRow
from logic.corpus.alignment import Alignment

# The token before a closing bracket.
_LEAF = re.compile(r"[^\s()]+(?=\s*\))")


class Constituents(NotationFamily):
    """Constituency brackets, whose leaves are the sentence's tokens."""

    words_are_tokens = True
    varies_grafts = False  # a grafted phrase keeps its own words

    def occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        """A word's setting has the tags of its siblings, which tell "slept" from "saw"."""
        example = alignment.example
        parents = example.shape.parents
        for occurrence in self.literal_occurrences(alignment):
            if len(occurrence.positions) > 1:
                continue
            (position,) = occurrence.positions
            siblings = [node for node, parent in enumerate(parents) if parent == parents[position]]
            tags = tuple([example.categories[sibling] for sibling in siblings])
            before = token_before(alignment, position)
            # After a sibling that is a leaf, as "was" is to "fed", that very token must match.
            # Otherwise it only matters whether the word starts the sentence, and so has a capital.
            follows_leaf_sibling, starts_sentence = position - 1 in siblings, not before
            inflection = before if follows_leaf_sibling else starts_sentence
            setting = occurrence.setting._replace(dependents=tags, inflection=inflection)
            yield occurrence._replace(setting=setting)

    @property
    def why_no_grafts(self) -> None:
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
        tag, children = row.example.categories[top], row.children[top]
        if not children:
            return tag, row.example.words[top]
        # Where a phrase starts with a word, as with "was" or "by", that word tells what it is for.
        starts_with_word = not row.children[children[0]]
        if starts_with_word and not tag.startswith("NP"):
            return tag, row.tokens[row.cuts[top].start]  # `cuts` has each subtree's tokens
        return tag, ""

    def context(self, row: AlignedRow, hole: int) -> Hashable:
        """What a hole asks of a subtree: the same face as that of the one that was cut out."""
        return self.face(row, hole)

    def has_unsure_seams(self, row: AlignedRow) -> bool:
        return True

    def form(self, draft: Draft) -> str:
        """The brackets of a *draft*, a graft's tokens with the chain of old subtrees that it nests.

        The old text is spliced. Its leaves then take the draft's tokens, of which some have gained
        or lost a capital.
        """
        tokens = iter(draft.tokens)
        return _LEAF.sub(lambda _: next(tokens), spliced(draft.chain, self.notation))
