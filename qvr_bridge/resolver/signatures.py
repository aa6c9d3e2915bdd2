"""Turning signature declarations into `Signature`s, once rules/typing/declarations.lp passes them.

A signature lists *sorts* (types), and the *operations* that build terms: constructors, and binders,
which also introduce variables. One of graphs lists kinds of vertex and of edge.

While a declaration is read, each mention of a name is noted as a fact, such as
`declares(3, sort, "Expr")` or `mentions(7, sort, "Exp")`. The number is the mention's, and `sort`
is its *space*: the set of names that it belongs to. The rules derive `flaw(7, undeclared)`, and the
first flaw becomes an error at that mention's position. A `Compound` is a clingo constant or
function term.
"""

from __future__ import annotations

from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple, cast, get_args

from logic.solver.terms import Compound, Value
from qvr_bridge.checking.checker import Signature
from qvr_bridge.checking.facts import FactRows, grounded, word_value
from qvr_bridge.errors import CompileError, Location
from qvr_bridge.resolver.entries import (
    add_once,
    by_key,
    count,
    given,
    look_up,
    one_of,
    plain_value,
    unknown,
)
from qvr_bridge.resolver.parameters import SignatureInstance, instantiate
from qvr_bridge.signature import BoundVariable, EdgeKind, Operation, Sort
from qvr_bridge.syntax import tree
from qvr_bridge.terms import Word, show_word

SORT, VERTEX_KIND, EDGE_KIND = map(Compound, ("sort", "vertex_kind", "edge_kind"))


class DeclaredSignatures:
    """The signatures of one file, and their *instances*, whose parameters are filled in."""

    def __init__(self, declared: dict[str, Signature]) -> None:
        self._declared = declared  # the caller's dictionary, which `declare` fills
        self._sources: dict[str, tree.SignatureDeclaration] = {}
        self._instances: dict[tree.SignatureUse, SignatureInstance] = {}

    def declare(self, declaration: tree.SignatureDeclaration) -> None:
        add_once(self._sources, declaration.name, declaration, "signature")
        self._declared[str(declaration.name)] = _SignatureReader(declaration).signature()

    def use(self, use: tree.SignatureUse) -> SignatureInstance:
        """The signature that `Stack(Colour)` stands for: the same object for each such use."""
        if use not in self._instances:
            source = look_up(self._sources, use.name, "signature")
            concrete = [
                signature
                for name, signature in self._declared.items()
                if not self._sources[name].parameters
            ]
            self._instances[use] = instantiate(self._declared[use.name], source, use, concrete)
        return self._instances[use]


class _NameMention(NamedTuple):
    """One occurrence of a name or a word in a declaration, and the fact that it gives."""

    # "declares" or "mentions", which have a space; or, of a sort, "gives" where it is an
    # operation's result, and "closes" where it gets a vocabulary.
    predicate: str
    space: Compound | None
    name: Value
    at: Location


class _SignatureReader:
    """Gathers a declaration's parts, and numbers each mention of a name for the rules."""

    def __init__(self, declaration: tree.SignatureDeclaration) -> None:
        self.declaration = declaration
        self.sorts: dict[str, Sort] = {}
        self.constructors: dict[str, Operation] = {}
        self.binders: dict[str, Operation] = {}
        self.vertex_kinds: dict[str, Sort] = {}
        self.edge_kinds: dict[str, EdgeKind] = {}
        self.mentions: list[_NameMention] = []

    def signature(self) -> Signature:
        for parameter in self.declaration.parameters:
            self._note("declares", Compound("parameter"), parameter)
        for entry in self.declaration.entries:
            self._read(entry)
        self._judge()
        operations = self.constructors | self.binders
        results = {operation.result for operation in operations.values()}
        # A parameter that is not listed as a sort holds terms if an operation gives it, else words.
        for name in map(str, self.declaration.parameters):
            self.sorts.setdefault(name, Sort(name, "object" if name in results else "data"))
        name = str(self.declaration.name)
        return Signature(name, self.sorts, operations, self.vertex_kinds, self.edge_kinds)

    def _read(self, entry: tree.Node) -> None:
        match entry:
            case tree.SortEntry():
                name = self._note("declares", SORT, entry.name)
                self.sorts.setdefault(name, self._sort(entry, SORT))
            case tree.VertexKindEntry():
                name = self._note("declares", VERTEX_KIND, entry.name)
                self.vertex_kinds[name] = self._sort(entry, VERTEX_KIND)
            case tree.ConstructorEntry():
                self.constructors[str(entry.name)] = self._operation(entry, entry.arguments, ())
            case tree.BinderEntry():
                self.binders[str(entry.name)] = self._binder(entry)
            case tree.EdgeKindEntry():
                name = self._note("declares", EDGE_KIND, entry.name)
                source = self._note("mentions", VERTEX_KIND, entry.source)
                target = self._note("mentions", VERTEX_KIND, entry.target)
                dim, vocab = self._options(entry, EDGE_KIND)
                if vocab and not dim:
                    raise CompileError("an edge kind with a vocabulary needs a dim", entry.at)
                self.edge_kinds[name] = EdgeKind(name, source, target, entry.directed, dim, vocab)

    def _binder(self, entry: tree.BinderEntry) -> Operation:
        """A binder's arguments are its variables' annotations, then those in its scope.

        So `Fun : binds (x : Expr : t : Ty) in (body : Expr) -> Expr` takes a Ty and an Expr.
        """
        annotations: list[tree.Name] = []
        variables = []
        for binding in entry.variables:
            slot = len(annotations) if binding.annotation_sort else None
            sort = self._note("mentions", SORT, binding.sort)
            variables.append(BoundVariable(sort, slot, str(binding.name)))
            if binding.annotation_sort:
                annotations.append(binding.annotation_sort)
        arguments = (*annotations, *(binding.sort for binding in entry.scoped))
        binder = self._operation(entry, arguments, tuple(variables))
        return replace(binder, scoped_names=tuple(str(binding.name) for binding in entry.scoped))

    def _sort(self, entry: tree.SortEntry | tree.VertexKindEntry, space: Compound) -> Sort:
        kind = cast("tree.SortKind", one_of(entry.kind, get_args(tree.SortKind), "kind"))
        return Sort(str(entry.name), kind, *self._options(entry, space))

    def _options(
        self, entry: tree.SortEntry | tree.VertexKindEntry | tree.EdgeKindEntry, space: Compound
    ) -> tuple[int | None, tuple[Word, ...] | None]:
        """The width and the vocabulary."""
        options = by_key(entry.options, ("dim", "vocab"))
        dim = count(given(options["dim"]), "a width") if "dim" in options else None
        if "vocab" not in options:
            return dim, None
        if space == SORT:
            self.mentions.append(_NameMention("closes", None, str(entry.name), options["vocab"].at))
        return dim, self._vocabulary(
            Compound("vocabulary", (space, str(entry.name))), options["vocab"]
        )

    def _vocabulary(self, space: Compound, option: tree.Option) -> tuple[Word, ...]:
        listed = given(option)
        if not isinstance(listed, tree.ListOf) or not listed.items:
            raise CompileError("a vocabulary is a list of at least one word", listed.at)
        words = []
        for item in listed.items:
            word = plain_value(item)
            if isinstance(item, tree.Variable) or not isinstance(word, str | int | float):
                raise CompileError("a word is a string in double quotes, or a number", item.at)
            self.mentions.append(_NameMention("declares", space, word_value(word), item.at))
            words.append(word)
        return tuple(words)

    def _operation(
        self,
        entry: tree.ConstructorEntry | tree.BinderEntry,
        arguments: tuple[tree.Name, ...],
        variables: tuple[BoundVariable, ...],
    ) -> Operation:
        name = self._note("declares", Compound("operation"), entry.name)
        sorts = tuple(self._note("mentions", SORT, argument) for argument in arguments)
        result = self._note("mentions", SORT, entry.result)
        self.mentions.append(_NameMention("gives", None, result, entry.result.at))
        return Operation(name, sorts, result, variables)

    def _note(self, predicate: str, space: Compound, name: tree.Name) -> str:
        """Note that a name is declared or mentioned here, and return it as a plain string."""
        self.mentions.append(_NameMention(predicate, space, str(name), name.at))
        return str(name)

    def _judge(self) -> None:
        """Run the rules over the mentions, and raise for the earliest flaw."""
        rows: FactRows = {
            "sort": [(sort.name, Compound(sort.kind)) for sort in self.sorts.values()]
        }
        for number, (predicate, space, name, _) in enumerate(self.mentions):
            arguments = (number, name) if space is None else (number, space, name)
            rows.setdefault(predicate, []).append(arguments)
        if flaws := grounded(rows, "declarations").rows("flaw", 2):
            number, rule = min(flaws, key=itemgetter(0))
            raise self._error(rule.name, self.mentions[number])

    def _error(self, rule: str, mention: _NameMention) -> CompileError:
        _, space, name, at = mention
        noun = "sort" if space is None else space.name.replace("_", " ")
        match rule:
            case "repeated" if noun == "vocabulary":
                # A word that clingo cannot hold is wrapped with its spelling, as in float("0.5").
                word = name.arguments[0] if isinstance(name, Compound) else show_word(name)
                return CompileError(f"repeated word {word}", at)
            case "repeated":
                return CompileError(f"repeated {noun} `{name}`", at)
            case "reserved":
                return CompileError(f"`{name}` is reserved: no operation may have this name", at)
            case "undeclared":
                known = self.sorts if space == SORT else self.vertex_kinds
                return unknown(tree.name_at(str(name), at), noun, known)
            case "result_is_leaf":
                return CompileError(
                    f"an operation gives an object sort, and `{name}` is not one", at
                )
        return CompileError(f"only a data sort has a vocabulary, and `{name}` is not one", at)
