"""A cache of the few results that were used last."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")


class RecentResults:
    """Like `functools.lru_cache`, but the caller gives the key apart from how to make the result.

    >>> recent = RecentResults(most=1)
    >>> recent.get("a", lambda: 1), recent.get("a", lambda: 2), recent.get("b", lambda: 3)
    (1, 1, 3)
    >>> recent.get("a", lambda: 4)  # "b" has taken its place
    4
    """

    def __init__(self, most: int) -> None:
        self._most = most
        #: In the order of their last use. Threads share it, so any key may vanish at any time.
        self._results: dict[Hashable, Any] = {}

    def get(self, key: Hashable, make: Callable[[], Result]) -> Result:
        """The result that is kept under the key, or else what `make` gives."""
        result: Result | None = self._results.pop(key, None)
        if result is None:
            result = make()
        self._results[key] = result
        for old_key in list(self._results)[: -self._most]:
            self._results.pop(old_key, None)
        return result
