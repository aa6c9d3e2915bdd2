"""Keeping "a" and "an" right when the word after them is replaced.

>>> articles = Articles([("A", "cat", "saw", "an", "owl")])
>>> tokens = ["A", "owl", "saw", "an", "cat"]
>>> articles.make_agree(tokens, word_indices=[1, 2, 4])
>>> tokens
['An', 'owl', 'saw', 'a', 'cat']

Nothing changes unless the training set uses the two as English does. COGS has only "a", and in
German "an" is another word.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise

_ARTICLES = frozenset(["a", "an", "A", "An"])
#: The share of the tokens after each article that must begin as English would have it.
_REGULAR_SHARE = 0.8


class Articles:
    """Which article goes before which token, going by the tokens of training's sentences."""

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        #: For "a" and for "an", the tokens that follow it in training, in lower case.
        self._followers: dict[str, set[str]] = {"a": set(), "an": set()}
        self._are_english = False
        if not any("an" in tokens or "An" in tokens for tokens in sentences):
            return
        for tokens in sentences:
            for token, following in pairwise(tokens):
                if token in _ARTICLES:
                    self._followers[token.lower()].add(following.lower())
        self._are_english = all(
            _is_regular(article, followers) for article, followers in self._followers.items()
        )

    def make_agree(self, tokens: list[str], word_indices: Sequence[int | None]) -> None:
        """Mend the article before each word, in place.

        The sentence has a tree of its meaning. For each word of that tree, `word_indices` has the
        index of its first token, or None. An article that is itself a word of the tree stays.
        """
        if not self._are_english or not tokens:
            return
        for index in word_indices:
            if index is None or index == 0:  # nothing stands before the word
                continue
            old = tokens[index - 1]
            if old in _ARTICLES and index - 1 not in word_indices:
                # A word that was just put in may be several in one token, such as "ice cream".
                following = tokens[index].lower().partition(" ")[0]
                new = self._article(old.lower(), following)
                tokens[index - 1] = new.capitalize() if old[0].isupper() else new

    def _article(self, old: str, following: str) -> str:
        """The one that training has before a token, as with "an hour", or else the usual one."""
        for article in old, "a", "an":
            if following in self._followers[article]:
                return article
        return _by_first_letter(following)


def _is_regular(article: str, followers: Iterable[str]) -> bool:
    is_usual = [_by_first_letter(token) == article for token in followers]
    return sum(is_usual) >= _REGULAR_SHARE * len(is_usual)


def _by_first_letter(token: str) -> str:
    return "an" if token.startswith(tuple("aeiou")) else "a"
