"""Signatures whose names are resolved and whose parameters are substituted.

A *signature* says which trees, or *terms*, are well formed. It has *sorts*, which are types, and
*operations*, such as `Call : Expr, Expr -> Expr`. A *binder* is an operation that also introduces
variables, which its *scoped* arguments may use. A variable may have an *annotation*, an argument
such as its type: in `Fun(Num, BoundVar(0))`, `Num` annotates the variable, and `BoundVar(0)` refers
to it by its index, counted from the innermost. A signature of graphs has vertex and edge kinds.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

from logic.errors import KanlogError, did_you_mean
from qvr_bridge.syntax.tree import SortKind
from qvr_bridge.terms import Word, show_word, word_key


@dataclass(frozen=True)
class Sort:
    """A sort, or a kind of vertex.

    A data sort is *closed* if it has a `vocab`, in the order of a decoder's logits. An *open* one
    takes any word.
    """

    name: str
    kind: SortKind  # "object" holds terms, "data" words, and "index" bare indices of variables
    dim: int | None = None  # the width of its vectors, if the signature gives one
    vocab: tuple[Word, ...] | None = None

    @property
    def vocab_values(self) -> tuple[Word, ...]:
        return self.vocab or ()

    @cached_property
    def spellings(self) -> tuple[list[str], list[str]]:
        """The words as written, and written backwards, each sorted: for finding near misses."""
        written = list(map(show_word, self.vocab or ()))
        return sorted(written), sorted(word[::-1] for word in written)


@dataclass(frozen=True)
class BoundVariable:
    """A variable that a binder introduces. `annotation` is the argument that annotates it."""

    sort: str
    annotation: int | None = None  # a place among the binder's arguments
    name: str = field(default="", compare=False)


@dataclass(frozen=True)
class Operation:
    """A constructor, or a binder if it has variables. Its last variable is index 0.

    `arguments` are sorts. A binder's are its annotations, then the arguments in its scope.
    """

    name: str
    arguments: tuple[str, ...]
    result: str  # a sort
    variables: tuple[BoundVariable, ...] = ()
    # A binder has one name for each argument in its scope, as in the file. A constructor has none.
    scoped_names: tuple[str, ...] = field(default=(), compare=False)

    @cached_property
    def first_scoped(self) -> int:
        """The place of a binder's first scoped argument, which is its number of annotations."""
        return sum(variable.annotation is not None for variable in self.variables)

    def annotation_sort(self, variable: BoundVariable) -> str | None:
        return None if variable.annotation is None else self.arguments[variable.annotation]


class VariableKind(NamedTuple):
    """The sort of a bound variable, and the sort of its annotation if it has one."""

    sort: str
    annotation_sort: str | None

    def __str__(self) -> str:
        return f"{self.sort} from {self.annotation_sort}" if self.annotation_sort else self.sort


@dataclass(frozen=True)
class EdgeKind:
    """With a `dim`, each edge has a payload: a vector or a word, of the `vocab` if any."""

    name: str
    source: str  # a vertex kind, as is the target
    target: str
    directed: bool
    dim: int | None = None
    vocab: tuple[Word, ...] | None = None


# Read-only views of operations, with the names that QVR's original implementation gives their
# parts: `domain` is the arguments' sorts, and `codomain` the result's.


class Constructor(NamedTuple):
    name: str
    domain: tuple[str, ...]
    codomain: str

    @property
    def arity(self) -> int:
        return len(self.domain)


class BinderVariable(NamedTuple):
    var: str
    sort: str
    annot_sort: str | None


class BinderArgument(NamedTuple):
    arg: str
    sort: str


class Binder(NamedTuple):
    name: str
    binds: tuple[BinderVariable, ...]
    scoped: tuple[BinderArgument, ...]
    codomain: str

    @classmethod
    def of(cls, op: Operation) -> Binder:
        binds = (
            BinderVariable(variable.name, variable.sort, op.annotation_sort(variable))
            for variable in op.variables
        )
        names_and_sorts = zip(op.scoped_names, op.arguments[op.first_scoped :], strict=True)
        scoped = (BinderArgument(name, sort) for name, sort in names_and_sorts)
        return cls(op.name, tuple(binds), tuple(scoped), op.result)

    def domain(self) -> tuple[str, ...]:
        annotations = (variable.annot_sort for variable in self.binds if variable.annot_sort)
        return (*annotations, *(argument.sort for argument in self.scoped))

    @property
    def arity(self) -> int:
        return len(self.domain())


@dataclass(frozen=True)
class SignatureData:
    """Sorts, operations and kinds by name, in the order declared, constructors before binders.

    Flat terms and graphs refer to each by its place in that order.
    """

    name: str
    sorts: Mapping[str, Sort] = field(default_factory=dict)
    operations: Mapping[str, Operation] = field(default_factory=dict)
    vertex_kinds: Mapping[str, Sort] = field(default_factory=dict)
    edge_kinds: Mapping[str, EdgeKind] = field(default_factory=dict)

    @cached_property
    def principal_sort(self) -> str | None:
        """The first object sort."""
        return next((sort.name for sort in self.sorts.values() if sort.kind == "object"), None)

    @cached_property
    def variable_kinds(self) -> list[VariableKind]:
        """Each kind of variable that the binders introduce, once."""
        kinds = (
            VariableKind(variable.sort, op.annotation_sort(variable))
            for op in self.operations.values()
            for variable in op.variables
        )
        return list(dict.fromkeys(kinds))

    @cached_property
    def bound_sorts(self) -> frozenset[str]:
        """The sorts of the variables that the binders introduce."""
        return frozenset(kind.sort for kind in self.variable_kinds)

    @property
    def constructors(self) -> dict[str, Constructor]:
        plain = (op for op in self.operations.values() if not op.variables)
        return {op.name: Constructor(op.name, op.arguments, op.result) for op in plain}

    @property
    def binders(self) -> dict[str, Binder]:
        return {op.name: Binder.of(op) for op in self.operations.values() if op.variables}

    def productions(self, sort: str) -> list[Operation]:
        """The operations that give a sort, in the order of a decoder's structure logits."""
        return [operation for operation in self.operations.values() if operation.result == sort]

    def sort(self, name: str | None = None) -> Sort:
        """The sort of this name, by default the principal one."""
        name = self.principal_sort if name is None else name
        if name is None:
            raise KanlogError(f"signature {self.name} has no object sort, so it has no terms")
        if name not in self.sorts:
            raise KanlogError(
                f"signature {self.name} has no sort {name}",
                hint=did_you_mean(str(name), self.sorts) or f"it has {', '.join(self.sorts)}",
            )
        return self.sorts[name]

    def with_vocabularies(self, vocabularies: Mapping[str, Iterable[Word]]) -> Self:
        """A copy in which these open data sorts are closed. A repeated word counts once."""
        sorts = dict(self.sorts)
        for name, words in vocabularies.items():
            sort = self.sort(name)
            if sort.kind != "data" or sort.vocab is not None:
                raise KanlogError(f"{name} is not a data sort with an open vocabulary")
            sorts[name] = replace(sort, vocab=distinct_words(name, words))
        return replace(self, sorts=sorts)


def distinct_words(name: str, words: Iterable[Word]) -> tuple[Word, ...]:
    """A caller's words as the vocabulary of a sort or a kind."""
    if not (vocab := tuple({word_key(word): word for word in words}.values())):
        raise KanlogError(f"the vocabulary of {name} is empty")
    return vocab
