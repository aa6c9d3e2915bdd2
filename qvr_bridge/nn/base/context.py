"""The variables that are free in a term, with their vectors.

A term refers to a variable by its de Bruijn index: `BoundVar(0)` is the innermost in scope,
`BoundVar(1)` the next one out. A caller passes a `Context` to encode or decode a term whose indices
reach beyond its own binders.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from torch import Tensor

from logic.errors import KanlogError
from qvr_bridge.terms import Term


class ContextEntry(NamedTuple):
    """One free variable."""

    sort: str
    vector: Tensor
    annotation: Term | None = None  # what it was bound with, such as its type


@dataclass(frozen=True, eq=False)
class Context:
    """An immutable list of variables. The one pushed last is `BoundVar(0)`."""

    entries: tuple[ContextEntry, ...] = ()  # outermost first

    def push(self, sort: str, vector: Tensor, annotation: Term | None = None) -> Context:
        """A context with one more variable."""
        return Context((*self.entries, ContextEntry(sort, vector, annotation)))

    def var(self, index: int) -> Tensor:
        """The vector of `BoundVar(index)`."""
        return self._entry(index).vector

    def type_of(self, index: int) -> Term | None:
        """The annotation of `BoundVar(index)`."""
        return self._entry(index).annotation

    def depth(self) -> int:
        return len(self.entries)

    def by_sort(self, sort: str) -> list[tuple[int, ContextEntry]]:
        """The variables of a sort with their indices, innermost first."""
        return [pair for pair in enumerate(reversed(self.entries)) if pair[1].sort == sort]

    @property
    def sorts(self) -> tuple[str, ...]:
        """The sort of each variable, outermost first."""
        return tuple(entry.sort for entry in self.entries)

    def vectors(self, widths: dict[str, int], like: Tensor) -> list[Tensor]:
        """Each variable's vector as a matrix of one row, checked against the width of its sort."""
        for sort, vector, _ in self.entries:
            if vector.shape != (widths[sort],):
                raise KanlogError(
                    f"a variable of sort {sort} needs a vector of width {widths[sort]}, "
                    f"but the context has one of shape {tuple(vector.shape)}"
                )
        return [entry.vector.to(like)[None] for entry in self.entries]

    def _entry(self, index: int) -> ContextEntry:
        if not 0 <= index < len(self.entries):
            raise KanlogError(f"BoundVar({index}) is not in a context of {len(self.entries)}")
        return self.entries[-1 - index]
