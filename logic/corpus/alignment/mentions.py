"""Which tokens of a sentence stand for which words of its tree, as learned from a training set.

A word is mentioned by the tokens that spell it. Failing that, it takes a token that seldom occurs
without it, as "ate" seldom occurs without `eat`. Failing that too, it takes a token that begins as
it does, so that "crawled" is found even if training has only "to crawl".

A *mention* is a range of token indices. A token is *free* until it is part of a mention.

>>> Glossary(training=[]).mentions(["crawl", "new york"], ["Bo", "crawled", "to", "New", "York"])
{'new york': [range(3, 5)], 'crawl': [range(1, 2)]}
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import product

from logic.corpus.example import TOP, VARIABLE, Example
from logic.corpus.memo import Memo

#: For each word that a sentence mentions, the tokens of each mention.
Mentions = dict[str, list[range]]
#: The free tokens of a sentence, in lower case, by their index.
FreeTokens = dict[int, str]
#: A proposal that the token at an index stands for a word.
TokenLink = tuple[int, str]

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


#: `SPELLINGS[word]` is the tokens that spell it, lowercased. Punctuation and variables have none.
SPELLINGS = Memo(_spelling)


class Glossary:
    """The words that each token may stand for, beside the one that it spells."""

    def __init__(self, training: Iterable[Example]) -> None:
        #: For each token, its words with a score: Dice's coefficient of their rows.
        self._proven: dict[str, dict[str, float]] = defaultdict(dict)
        #: For each token, the words that it may accompany by chance, as in a very small corpus.
        self._possible: dict[str, set[str]] = defaultdict(set)
        counts = _Unexplained(training)
        for (word, token), rows in counts.rows_with_both.items():
            word_rows, token_rows = counts.rows_with_word[word], counts.rows_with_token[token]
            if rows < _LEAST_SHARE * token_rows or not is_wordlike(token):
                continue
            frequency = word_rows / counts.rows
            chance_by_luck = frequency**rows  # that the word is in all these rows
            if chance_by_luck < _CHANCE:
                dice = 2 * rows / (word_rows + token_rows)
                self._proven[token][word] = dice + _has_stem(token, word)  # a shared stem adds 1
            elif frequency <= 0.5:
                self._possible[token].add(word)

    def mentions(self, words: Sequence[str], tokens: Sequence[str]) -> Mentions:
        """The mentions of a tree's words. No token is part of two."""
        mentions, free = _spelled_out(words, tokens)
        # The words that the tree has more often than they are mentioned so far, and by how many.
        lacking = {
            word: shortfall
            for word in dict.fromkeys(words)
            if (shortfall := words.count(word) - len(mentions.get(word, ()))) > 0
        }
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

    def _proven_links(self, words: Collection[str], free: FreeTokens) -> list[TokenLink]:
        """The links that training proves, the surest first."""
        scored_links = [
            (-score, index, word)
            for index, token in free.items()
            if token in self._proven
            for word, score in self._proven[token].items()
            if word in words
        ]
        return [(index, word) for _, index, word in sorted(scored_links)]

    def _only_possible_links(self, words: Collection[str], free: FreeTokens) -> list[TokenLink]:
        """The links in which neither the token nor the word has any other possible partner."""
        links = [
            (index, word)
            for index, token in free.items()
            for word in self._possible.get(token, ())
            if word in words
        ]
        token_links = Counter(index for index, _ in links)
        word_links = Counter(word for _, word in links)
        return [
            (index, word) for index, word in links if token_links[index] == word_links[word] == 1
        ]


class _Unexplained:
    """Counts of what spelling leaves over in training: words without a mention, and free tokens."""

    def __init__(self, training: Iterable[Example]) -> None:
        # Most rows leave the same few words and tokens over, so equal leftovers are counted once.
        leftovers: Counter[tuple[frozenset[str], frozenset[str]]] = Counter()
        for example in training:
            if tokens := tokenize(example.sentence):
                mentions, free = _spelled_out(example.words, tokens)
                words = frozenset(example.words).difference(mentions, (TOP, VARIABLE))
                leftovers[words, frozenset(free.values())] += 1
        self.rows = leftovers.total()
        self.rows_with_word: Counter[str] = Counter()
        self.rows_with_token: Counter[str] = Counter()
        #: By (word, token).
        self.rows_with_both: Counter[tuple[str, str]] = Counter()
        for (words, free_tokens), rows in leftovers.items():
            self.rows_with_word.update(dict.fromkeys(words, rows))
            self.rows_with_token.update(dict.fromkeys(free_tokens, rows))
            self.rows_with_both.update(dict.fromkeys(product(words, free_tokens), rows))


def _spelled_out(words: Sequence[str], tokens: Sequence[str]) -> tuple[Mentions, FreeTokens]:
    """The mentions that spell their word, and the other tokens."""
    mentions: Mentions = {}
    free = {index: token.lower() for index, token in enumerate(tokens)}
    word_of: dict[str, str] = {}  # the words of one token, by that token
    phrases = set()  # the words of several tokens, such as "new york"
    for word in words:
        spelling = SPELLINGS[word]
        if len(spelling) == 1:
            word_of.setdefault(spelling[0], word)
            word_of[word] = word  # the name Rose and the noun rose each take their own token
        elif spelling:
            phrases.add(word)
    # The longest choose first, so that "york" does not take part of "new york".
    for word in sorted(phrases, key=lambda phrase: (-len(phrase), phrase)):
        spelling = SPELLINGS[word]
        for start in [index for index, token in free.items() if token == spelling[0]]:
            mention = range(start, start + len(spelling))
            if tuple(free.get(index) for index in mention) == spelling:
                mentions.setdefault(word, []).append(mention)
                for index in mention:
                    del free[index]
    for index in [index for index, token in free.items() if token in word_of]:
        as_written, lowered = tokens[index], free.pop(index)
        word = word_of.get(as_written) or word_of[lowered]
        mentions.setdefault(word, []).append(range(index, index + 1))
    return mentions, free


def _stem_links(words: Collection[str], free: FreeTokens) -> list[TokenLink]:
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
