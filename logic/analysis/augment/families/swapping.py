"""What swapping a word asks about a notation, with the answers that suit most notations.

A *swap* makes a new row by replacing one word of a training row, in its sentence and in its *form*,
the text of its tree. With `owl` for `cat`:

    The cat slept .    sleep ( agent = * cat )
    The owl slept .    sleep ( agent = * owl )

`occurrences` says which words of a row can be replaced, each with the `Setting` that a new word
must share with it. `swapped` writes the new row. Subclasses override these for their notation.

A *position* is a node of a tree, numbered in preorder. An *alignment* gives each position a
*place*, whose *anchor* is the range of tokens that spell its word. Some notations say more at a
position than its word: a *mark*, such as `*` for a definite noun, or *attributes*, which are (key,
value) pairs such as ("Number", "Sing"). In the others, `marks` and `attributes` are empty.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from math import inf

from logic.analysis.augment.articles import Articles
from logic.analysis.augment.families.occurrences import Occurrence, Setting, positions_by_word
from logic.analysis.augment.rows import branches
from logic.analysis.augment.sentences import (
    Capitals,
    capitalised,
    ending,
    joined,
    replace_word,
    spaces_before,
)
from logic.corpus import Corpus, NewRow
from logic.corpus.alignment import Aligner, Alignment
from logic.corpus.alignment.mentions import unquoted


class WordSwapper:
    """An aligned training set in one notation, and how to replace a word in its rows."""

    #: Whether a form holds its sentence's tokens, so that a word is written just as it is.
    words_are_tokens = False
    #: How many swaps one row may host. In natural text, a rare address is in a single sentence,
    #: which would otherwise be repeated, slips and all, for every word that fits it.
    most_swaps_in_a_row: float = inf

    def __init__(self, corpus: Corpus, notation: str) -> None:
        self.corpus, self.notation = corpus, notation
        self.aligner = Aligner(corpus.examples, notation)
        self.capitals = Capitals(self.aligner.training)
        self.articles = Articles([row.tokens for row in self.aligner.training])

    def occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        """The words of a row that can be replaced."""
        return self.literal_occurrences(alignment)

    def literal_occurrences(self, alignment: Alignment) -> Iterator[Occurrence]:
        """The words that the sentence has letter for letter, or all if there is no sentence.

        A new word must have the same category, labels of children, quoting, mark and attributes.
        """
        example = alignment.example
        children, labels = branches(example.shape.parents).children, example.shape.labels
        for positions in positions_by_word(alignment):
            first = positions[0]
            word = example.words[first]
            spelling = unquoted(word)
            if alignment.tokens and any(
                self.spelling(alignment, position) != spelling for position in positions
            ):
                continue
            below = [labels[child] for position in positions for child in children[position]]
            is_quoted = word != spelling
            mark = example.marks[first] if example.marks else ""
            attributes = example.attributes[first] if example.attributes else ()
            inflection = is_quoted, mark, attributes
            setting = Setting(example.categories[first], frozenset(below), inflection)
            yield Occurrence(alignment, word, positions, setting, spelling)

    def spelling(self, alignment: Alignment, position: int) -> str:
        """A position's tokens, without a capital that they have only for starting the sentence."""
        place = alignment.places[position]
        if place.token is None:
            return ""
        may_lose_capital = place.token == 0 and not self.words_are_tokens
        tokens = self.capitals.inner_tokens(alignment) if may_lose_capital else alignment.tokens
        return " ".join(tokens[place.token : place.token + place.length])

    def contexts_of_words(self) -> set[tuple[Hashable, str]]:
        """Each `Occurrence.context` with each word that training has there. Here, none has one."""
        return set()

    def primitives_in(self, setting: Setting, spellings: Mapping[str, str]) -> Sequence[str]:
        """The words known only from primitive rows that may stand in a setting, as they are.

        A primitive row is a bare word, such as "wombat". It gives the word's category and no use.
        """
        return ()

    def swapped(self, old: Occurrence, word: str, spelling: str) -> NewRow | None:
        """The row with another word in it, or None if its sentence cannot take that word."""
        example = old.alignment.example
        form = replace_word(example.form, unquoted(old.word), unquoted(word))
        if not example.sentence:
            return NewRow(example.line, None, form)
        sentence = self._sentence_with(old, spelling)
        return NewRow(example.line, sentence, form) if sentence else None

    def _sentence_with(self, old: Occurrence, spelling: str) -> str | None:
        """The sentence with a new spelling. None if it has that already, or cannot be rejoined."""
        sentence, places = old.alignment.example.sentence, old.alignment.places
        tokens = list(old.alignment.tokens)
        spaces = spaces_before(tokens, sentence)
        # Removing the spelling changes the sentence only if it is there as a whole word.
        has_it_already = spelling in sentence and replace_word(sentence, spelling, "") != sentence
        if spaces is None or has_it_already:
            return None
        end = ending(sentence, tokens, spaces)
        needs_capital = not self.words_are_tokens and self.capitals.starts_with_one(tokens)
        for position in old.positions:
            if anchor := places[position].anchor:
                tokens[anchor.start] = spelling
                for index in anchor[1:]:  # the old word had several tokens
                    tokens[index] = spaces[index] = ""
        if not self.words_are_tokens:
            self.articles.make_agree(tokens, [place.token for place in places])
        if needs_capital:
            tokens[0] = capitalised(tokens[0])
        return joined(tokens, spaces) + end
