"""Which tokens of a sentence stand for which words of its tree, as learned from a training set.

A word is mentioned by the tokens that spell it. Failing that, it takes a token that seldom occurs
without it, as "ate" seldom occurs without `eat`. Failing that too, it takes a token that begins as
it does, so that "crawled" is found even if training has only "to crawl".

A *mention* is a range of token indices. A token is *free* until it is part of a mention.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product

from logic.corpus.example import TOP, VARIABLE, Example
from logic.corpus.memo import Memo

#: For each word that a sentence mentions, the tokens of each mention.
Mentions = dict[str, list[range]]

#: A token can stand for a word if at least this share of the rows with the token have the word.
_LEAST_SHARE = 0.8
#: The evidence for that counts as chance if luck would give it this often.
_CHANCE = 0.05
#: The most letters that a token may have after a word's stem.
_LONGEST_ENDING = 4

# Punctuation is a token of its own, except inside a word such as 3.5.
_TOKEN = re.compile(r'[^\s.,;:!?"()]+(?:[.,:][^\s.,;:!?"()]+)*|\S')
_LEADING_LETTERS = re.compile(r"[^\W\d_]*")


def tokenize(text: str) -> tuple[str, ...]:
    """The tokens of a sentence.

    >>> tokenize("Is 3.5 (or so) enough?")
    ('Is', '3.5', '(', 'or', 'so', ')', 'enough', '?')
    """
    return tuple(_TOKEN.findall(text))


def is_wordlike(text: str) -> bool:
    """Whether a word or a token is more than punctuation."""
    return any(character.isalnum() for character in text)


def unquoted(word: str) -> str:
    """A word without the quotes that some notations keep around a string."""
    is_quoted = len(word) > 1 and word[0] == word[-1] and word[0] in "'\""
    return word[1:-1] if is_quoted else word


def _spelling(word: str) -> tuple[str, ...]:
    is_sayable = is_wordlike(word) and word not in (TOP, VARIABLE)
    return tokenize(unquoted(word).lower()) if is_sayable else ()


#: The tokens that spell each word, in lower case. Punctuation and variables have none.
SPELLINGS = Memo(_spelling)


class Glossary:
    """The words that each token may stand for, beside the one that it spells."""

    def __init__(self, training: Iterable[Example]) -> None:
        rows_with_word: Counter[str] = Counter()
        rows_with_token: Counter[str] = Counter()
        # Most rows leave the same few words and tokens unexplained, so equal rows are counted once.
        leftovers: Counter[tuple[frozenset[str], frozenset[str]]] = Counter()
        for example in training:
            tokens = tokenize(example.sentence)
            mentions, free = _spelled_out(example.words, tokens)
            if tokens:
                words = frozenset(example.words).difference(mentions, (TOP, VARIABLE))
                leftovers[words, frozenset(free.values())] += 1
        # How many rows leave both a word and a token unexplained.
        together: Counter[tuple[str, str]] = Counter()
        for (words, free_tokens), rows in leftovers.items():
            rows_with_word.update(dict.fromkeys(words, rows))
            rows_with_token.update(dict.fromkeys(free_tokens, rows))
            together.update(dict.fromkeys(product(words, free_tokens), rows))

        #: For each token, its words with a score: Dice's coefficient of their rows.
        self._proven: dict[str, dict[str, float]] = defaultdict(dict)
        #: For each token, the words that it may accompany by chance, as in a very small corpus.
        self._possible: dict[str, set[str]] = defaultdict(set)
        all_rows = leftovers.total()
        for (word, token), rows in together.items():
            if rows < _LEAST_SHARE * rows_with_token[token] or not is_wordlike(token):
                continue
            frequency = rows_with_word[word] / all_rows
            # The chance that the word would be in all these rows by luck.
            if frequency**rows < _CHANCE:
                dice = 2 * rows / (rows_with_word[word] + rows_with_token[token])
                self._proven[token][word] = dice + _has_stem(token, word)  # a shared stem adds 1
            elif frequency <= 0.5:
                self._possible[token].add(word)

    def mentions(self, words: Sequence[str], tokens: Sequence[str]) -> Mentions:
        """The mentions of a tree's words. No token is part of two."""
        mentions, free = _spelled_out(words, tokens)
        # For each word, by how many its uses in the tree outnumber its mentions.
        lacking: dict[str, int] = {}
        for word in words:
            lacking[word] = lacking.get(word, -len(mentions.get(word, ()))) + 1
        lacking = {word: count for word, count in lacking.items() if count > 0}
        for propose in self._proven_links, _stem_links, self._only_possible_links:
            if not lacking:
                break
            for index, word in propose(lacking, free):
                if index in free and word in lacking:
                    mentions.setdefault(word, []).append(range(index, index + 1))
                    del free[index]
                    lacking[word] -= 1
                    if not lacking[word]:
                        del lacking[word]
        return mentions

    def _proven_links(
        self, words: Mapping[str, int], free: Mapping[int, str]
    ) -> list[tuple[int, str]]:
        """Pairs of a token's index and a word, the surest first."""
        links = [
            (-dice, index, word)
            for index, token in free.items()
            if token in self._proven
            for word, dice in self._proven[token].items()
            if word in words
        ]
        return [(index, word) for _, index, word in sorted(links)]

    def _only_possible_links(
        self, words: Mapping[str, int], free: Mapping[int, str]
    ) -> list[tuple[int, str]]:
        """The pairs in which neither the token nor the word has any other possible partner."""
        links = [
            (index, word)
            for index, token in free.items()
            for word in self._possible.get(token, ())
            if word in words
        ]
        partners = Counter(end for link in links for end in link)
        return [(index, word) for index, word in links if partners[index] == partners[word] == 1]


def _spelled_out(words: Sequence[str], tokens: Sequence[str]) -> tuple[Mentions, dict[int, str]]:
    """The mentions that spell their word, and the other tokens by index, in lower case."""
    mentions: Mentions = {}
    free = {index: token.lower() for index, token in enumerate(tokens)}
    by_token: dict[str, str] = {}  # the words of one token, by that token
    phrases = set()  # the longer words, which choose first
    for word in words:
        spelling = SPELLINGS[word]
        if len(spelling) == 1:
            by_token.setdefault(spelling[0], word)
            by_token[word] = word  # the name Rose and the noun rose each take their own token
        elif spelling:
            phrases.add(word)
    for word in sorted(phrases, key=lambda phrase: (-len(phrase), phrase)):
        spelling = SPELLINGS[word]
        for start in [index for index, token in free.items() if token == spelling[0]]:
            mention = range(start, start + len(spelling))
            if tuple(free.get(index) for index in mention) == spelling:
                mentions.setdefault(word, []).append(mention)
                for index in mention:
                    del free[index]
    for index in [index for index, token in free.items() if token in by_token]:
        word = by_token.get(tokens[index]) or by_token[free[index]]
        mentions.setdefault(word, []).append(range(index, index + 1))
        del free[index]
    return mentions, free


def _stem_links(words: Mapping[str, int], free: Mapping[int, str]) -> list[tuple[int, str]]:
    return [
        (index, word) for word in words for index, token in free.items() if _has_stem(token, word)
    ]


def _stem(word: str) -> str:
    """The first letters of a word, without a last one that an ending may change: `cit` for city."""
    letters = _LEADING_LETTERS.findall(unquoted(word).lower())[0]
    return str(letters[:-1] if len(letters) > 3 and letters[-1] in "ey" else letters)


_STEMS = Memo(_stem)


def _has_stem(token: str, word: str) -> bool:
    stem = _STEMS[word]
    return len(stem) >= 3 and token.startswith(stem) and len(token) <= len(stem) + _LONGEST_ENDING
