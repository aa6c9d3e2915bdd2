"""What an explanation calls the classes of addresses and the kinds of words.

A *collapse* is a rule file that says what counts as the same. It gives each address (a path of
labels, such as `ccomp.agent`) a *class*, and each word a *kind*. Both are clingo terms, and Python
knows each by a number. This file turns those numbers into text:

    the collapse gives        the name is
    "agent"                   agent
    ("ccomp", "agent")        ccomp.agent
    nothing                   None, for an address or a word that stands for itself
"""

from __future__ import annotations

from functools import cache

from logic.presentation import place
from logic.solver.terms import Compound, Value
from logic.theory.encoding import Encoding
from logic.theory.maps import Maps


class CollapseNames:
    """Names under one collapse. `maps` has its classes and kinds, and `encoding` the addresses."""

    def __init__(self, maps: Maps, encoding: Encoding) -> None:
        self._maps = maps
        self._encoding = encoding
        #: The name of the class with this number. Many examples ask for the same few.
        self.of_class = cache(self._name_class)
        self._of_kind = cache(self._name_kind)

    def class_number(self, address: str) -> int:
        return self._maps.classes[self._encoding.address_number[address]]

    def address_class(self, address: str) -> str | None:
        """The name of an address's class, or None if the address stands for itself."""
        class_ = self.class_number(address)
        # An address that is merged with nothing has its own clingo term as its class.
        is_itself = self._maps.class_texts[class_] == str(self._encoding.address(address))
        return None if is_itself else self.of_class(class_)

    def word_kind(self, word: str) -> str | None:
        """The name of a word's kind, or None if the word stands for itself."""
        kind = self._maps.kinds[word]
        # A word that is merged with nothing has the kind `word(W)`.
        is_itself = self._maps.kind_texts[kind] == f"word({self._encoding.quote(word)})"
        return None if is_itself else self._of_kind(kind)

    def _name_class(self, class_: int) -> str:
        return _shown(self._encoding.readable(self._maps.class_value(class_)))

    def _name_kind(self, kind: int) -> str:
        return _shown(self._encoding.readable(self._maps.kind_value(kind)))


def _shown(value: Value) -> str:
    """A term without its quotes, and with dots between a tuple's parts."""
    if isinstance(value, Compound) and not value.name and value.arguments:  # a tuple
        return ".".join(_shown(argument) for argument in value.arguments)
    return place(str(value))
