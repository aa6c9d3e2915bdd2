"""A cache that is looked up at the speed of a dictionary."""

from collections.abc import Callable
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
