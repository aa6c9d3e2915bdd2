"""The classes of a collapse, under names that do not depend on how addresses are numbered.

A collapse is two maps. sigma gives each address (a path of labels, such as `agent.nmod_in`) a
*class*, and tau gives each word a *kind*. The rules know an address only as a number, `addr(7)`,
and a class is any term, which may hold addresses. Here such a number is replaced by its path, so
that classes can be compared between corpora and shown to a user.
"""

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
        self._with_paths_cached = cache(self._with_paths)
        maps = maps or Maps(theory)
        # `Maps` numbers the classes and kinds. Each distinct one is turned into a term just once.
        classes = {n: self._with_paths_cached(maps.class_value(n)) for n in set(maps.classes)}
        kinds = {n: maps.kind_value(n) for n in set(maps.kinds.values())}
        #: The class of each path, and the kind of each word.
        self.sigma = {path: classes[number] for path, number in maps.class_of_path.items()}
        self.tau = {word: kinds[number] for word, number in maps.kinds.items()}

    @cached_property
    def names(self) -> dict[Value, str]:
        """A distinct name for each class.

        A plain class, such as arg or "theme", is its own name. One with arguments, such as
        addr("agent"), goes by the shortest of its paths. Classes that would then share a name, as
        root and "root" would, go by their whole terms.
        """
        names: dict[Value, str] = {}
        for path in sorted(self.sigma, key=lambda path: (len(path), path)):
            class_ = self.sigma[path]
            if isinstance(class_, Compound) and class_.arguments:
                names.setdefault(class_, path or "root")
            else:
                names.setdefault(class_, str(class_))
        uses = Counter(names.values())
        return {class_: name if uses[name] == 1 else term(class_) for class_, name in names.items()}

    def _with_paths(self, value: Value) -> Value:
        """From addr(7) to addr("agent"), at any depth of a term. `Compound` is a clingo term."""
        if not isinstance(value, Compound):
            return value
        readable = self._theory.encoding.readable(value)
        if isinstance(readable, str):
            return Compound("addr", (readable,))
        return Compound(value.name, tuple(map(self._with_paths_cached, value.arguments)))
