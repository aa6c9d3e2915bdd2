"""A sentence as tokens with the spaces between them, so that an edit keeps its look.

New training rows are made by replacing tokens of old sentences. These helpers keep the spacing, the
final punctuation and the first capital right. An `Alignment` is an example with its tokens, and a
*place* for each word of its tree, which says which token spells that word.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from logic.corpus.alignment import Alignment
from logic.corpus.alignment.mentions import is_wordlike


def spaces_before(tokens: Sequence[str], sentence: str) -> list[str] | None:
    """The space before each token, or None if the sentence is not made of these tokens.

    The sentence may end in punctuation that the tokens lack.

    >>> spaces_before(["Hello", ",", "Bo"], "Hello, Bo")
    ['', '', ' ']
    """
    if not sentence or " ".join(tokens) == sentence:
        return ["", *[" "] * (len(tokens) - 1)] if tokens else []
    spaces, rest = [], sentence
    for token in tokens:
        space, matched, rest = rest.partition(token)
        if not matched or space.strip():
            return None
        spaces.append(space)
    return None if is_wordlike(rest) else spaces


def joined(tokens: Sequence[str], spaces: Sequence[str]) -> str:
    """The text of some tokens, given the space before each."""
    return "".join([space + token for space, token in zip(spaces, tokens, strict=True)])


def ending(sentence: str, tokens: Sequence[str], spaces: Sequence[str]) -> str:
    """What follows the last token, such as a full stop that a tree leaves out."""
    return sentence[sum(map(len, tokens)) + sum(map(len, spaces)) :]


def capitalised(token: str) -> str:
    return token[:1].upper() + token[1:]


class Capitals:
    """Tells a capital that only starts a sentence, as in "The", from that of a name."""

    def __init__(self, training: Sequence[Alignment]) -> None:
        #: How often each token occurs after a sentence's start.
        self._inner_counts = Counter([token for row in training for token in row.tokens[1:]])
        capitals = sum(row.tokens[0][0].isupper() for row in training if row.tokens)
        #: Whether most sentences start with a capital.
        self._are_usual = 2 * capitals > len(training)

    def starts_with_one(self, tokens: Sequence[str]) -> bool:
        """Whether whatever comes to stand first in this sentence needs a capital."""
        return self._are_usual and bool(tokens) and tokens[0][0].isupper()

    def inner_tokens(
        self, alignment: Alignment, *, words_are_tokens: bool = False
    ) -> tuple[str, ...]:
        """The tokens, with the first as it would be written inside a sentence.

        `words_are_tokens` says that the tree has each token as it stands, capital and all.
        """
        tokens = alignment.tokens
        first = tokens[0] if tokens else ""
        # "It's" and "Well-Known" may lose their capitals. "the" and "USA" stay as they are.
        if not first or first not in (first.capitalize(), first.title()):
            return tokens
        # Other sentences give a guess. It holds unless the token spells a word of the tree.
        loses_capital = self._inner_counts[first.lower()] > self._inner_counts[first]
        for word, place in zip(alignment.example.words, alignment.places, strict=True):
            if place.token != 0:
                continue
            if word != first:  # the word is a lemma, as `owl` is of "Owls"
                loses_capital = word.islower()
            elif not words_are_tokens:  # the word has the capital itself, as `Bo` does
                loses_capital = False
        return (first.lower(), *tokens[1:]) if loses_capital else tokens


def replace_word(text: str, old: str, new: str) -> str:
    """A text with another word for each occurrence of one that is no part of a longer word.

    >>> replace_word("york's new-york yorkshire york.", "york", "hull")
    "hull's new-york yorkshire hull."
    """
    pieces: list[str] = []
    # The text before `copied` is dealt with. `start` is where `old` next occurs.
    copied, start = 0, text.find(old)
    while start >= 0:
        end = start + len(old)
        if _WORD_EDGE.match(text, start) and _WORD_EDGE.match(text, end):
            pieces.append(text[copied:start])
            copied = end
        start = text.find(old, max(copied, start + 1))
    return new.join([*pieces, text[copied:]])


#: Matches at any index that is not inside a word.
_WORD_EDGE = re.compile(
    r"""(?! (?<=[\w-])[\w-]                       # not between two letters
          | (?<=\d)[.,:]\d | (?<=\d[.,:])\d       # nor inside a number such as 3.5
          | (?<=\w')\w )                          # nor after the apostrophe of o'clock
    """,
    re.VERBOSE,
)
