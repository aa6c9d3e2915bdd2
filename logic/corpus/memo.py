"""Caches that are looked up at the speed of a dictionary."""

from collections.abc import Callable
from operator import itemgetter
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class Memo(dict[Key, Value]):
    """The results of a function by argument. It starts afresh when full, so it stays bounded.

    >>> Memo(len)["cake"]
    4
    """

    def __init__(self, function: Callable[[Key], Value], size: int = 100_000) -> None:
        self._function = function
        self._size = size

    def __missing__(self, key: Key) -> Value:
        if len(self) >= self._size:
            self.clear()
        value = self[key] = self._function(key)
        return value


class PairMemo:
    """The results of a function from a string to two strings, looked up many at a time.

    >>> PairMemo(lambda text: (text[0], text[1:])).columns(["cat", "dog"])
    (('c', 'd'), ('at', 'og'))
    """

    def __init__(self, function: Callable[[str], tuple[str, str]], size: int = 100_000) -> None:
        self._function = function
        self._size = size
        # Plain dictionaries are looked up twice as quickly as a Memo.
        self._tables: tuple[dict[str, str], dict[str, str]] = {}, {}

    def columns(self, keys: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The first results and the second results, for two or more keys.

        Given just one key, `itemgetter` would not return a tuple.
        """
        look_up = itemgetter(*keys)
        firsts, seconds = self._tables
        try:
            return look_up(firsts), look_up(seconds)
        except KeyError:
            if len(firsts) >= self._size:
                firsts, seconds = self._tables = {}, {}  # not cleared: a thread may be using them
        for key in keys:
            if key not in seconds:
                firsts[key], seconds[key] = self._function(key)
        return look_up(firsts), look_up(seconds)
