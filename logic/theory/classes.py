"""The classes of a collapse, under names that do not depend on how addresses are numbered."""

from __future__ import annotations

from collections import Counter
from functools import cache, cached_property

from logic.solver.terms import Compound, Value, term
from logic.theory.maps import Maps
from logic.theory.theory import Theory


class Classes:
    """A theory's sigma and tau as mappings. In a class, an address stands as addr("its.path")."""

    def __init__(self, theory: Theory, maps: Maps | None = None) -> None:
        self._theory = theory
        self._portable = cache(self._with_paths)
        maps = maps or Maps(theory)
        named = {number: self._portable(maps.class_value(number)) for number in set(maps.classes)}
        self.sigma = dict(
            zip(theory.encoding.paths, map(named.__getitem__, maps.classes), strict=True)
        )
        kinds = {number: maps.kind_value(number) for number in set(maps.kinds.values())}
        self.tau = {word: kinds[number] for word, number in maps.kinds.items()}

    @cached_property
    def names(self) -> dict[Value, str]:
        """A distinct name for each class: its own if that is one word, or its shortest path."""
        names: dict[Value, str] = {}
        for path in sorted(self.sigma, key=lambda path: (len(path), path)):
            class_ = self.sigma[path]
            nested = isinstance(class_, Compound) and class_.arguments
            names.setdefault(class_, (path or "root") if nested else str(class_))
        uses = Counter(names.values())
        return {c: name if uses[name] == 1 else term(c) for c, name in names.items()}

    def _with_paths(self, value: Value) -> Value:
        if not isinstance(value, Compound):
            return value
        readable = self._theory.encoding.readable(value)
        if isinstance(readable, str):
            return Compound("addr", (readable,))
        return Compound(value.name, tuple(map(self._portable, value.arguments)))
