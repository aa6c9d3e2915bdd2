"""The syntax tree of a .qvr file.

A file declares *signatures*, which give the *sorts* (types) and operations of well-formed trees;
*encoders* and *decoders*, networks from those trees to vectors and back; *losses*; *deductions*,
which are weighted chart parsers; and probabilistic *programs*. An *entry* is one line within a
declaration. Nothing here is checked yet: the resolver does that.

Every node has a position `at`, which takes no part in comparisons: a declaration written in the
brace form equals the same one in the indented form. Expressions and patterns nest at most
`MAX_NESTING` deep, so code may recurse over them.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Literal, TypeAlias

from qvr_bridge.errors import Location

MAX_NESTING = 100

#: What a sort holds: trees, words, or integers that point at bound variables.
SortKind: TypeAlias = Literal["object", "data", "index"]
#: What a loss may be attached to.
SiteKind: TypeAlias = Literal[
    "global", "program", "deduction", "encoder", "decoder", "rule", "chart"
]


class Name(str):
    """A name as written: a string that knows its position."""

    at: Location


def name_at(text: str, at: Location) -> Name:
    name = Name(text)
    name.at = at
    return name


@dataclass(frozen=True)
class Node:
    at: Location = field(compare=False, repr=False, kw_only=True)

    def children(self) -> Iterator[Node]:
        """The nodes directly below this one, in the order of its fields."""
        for part in fields(self):
            value = getattr(self, part.name)
            for member in value if isinstance(value, tuple) else (value,):
                if isinstance(member, Node):
                    yield member


# Expressions


@dataclass(frozen=True)
class Constant(Node):
    """A number, a string, `true`, `false`, or `unit`, whose value is None."""

    value: int | float | str | bool | None


@dataclass(frozen=True)
class Variable(Node):
    name: Name


@dataclass(frozen=True)
class Lambda(Node):
    """`parameter -> body`"""

    parameter: Name
    body: Expression


@dataclass(frozen=True)
class Unary(Node):
    """`-operand` or `not operand`"""

    operator: str
    operand: Expression


@dataclass(frozen=True)
class Binary(Node):
    """`left operator right`, for `|| && == != < <= > >= + - * / %`."""

    operator: str
    left: Expression
    right: Expression


@dataclass(frozen=True)
class TupleOf(Node):
    items: tuple[Expression, ...]


@dataclass(frozen=True)
class ListOf(Node):
    items: tuple[Expression, ...]


@dataclass(frozen=True)
class Call(Node):
    """`function(arguments)`"""

    function: Name
    arguments: tuple[Expression, ...]


@dataclass(frozen=True)
class MethodCall(Node):
    """`receiver.method(arguments)`"""

    receiver: Expression
    method: Name
    arguments: tuple[Expression, ...]


@dataclass(frozen=True)
class Index(Node):
    """`target[indices]`"""

    target: Expression
    indices: tuple[Expression, ...]


Expression: TypeAlias = (
    Constant | Variable | Lambda | Unary | Binary | TupleOf | ListOf | Call | MethodCall | Index
)


@dataclass(frozen=True)
class Option(Node):
    """`key=value`, or a flag, whose value is None."""

    key: Name
    value: Expression | None


# Signatures


@dataclass(frozen=True)
class SortEntry(Node):
    """`name : kind [options]`, as in `Expr : object [dim=32]`."""

    name: Name
    kind: Name
    options: tuple[Option, ...]


@dataclass(frozen=True)
class VertexKindEntry(Node):
    """A type of a graph's vertices, written like a sort."""

    name: Name
    kind: Name
    options: tuple[Option, ...]


@dataclass(frozen=True)
class ConstructorEntry(Node):
    """`name : arguments -> result`, where the arguments and the result are sorts."""

    name: Name
    arguments: tuple[Name, ...]
    result: Name


@dataclass(frozen=True)
class Binding(Node):
    """`name : sort`, and for a binder's variable perhaps `: annotation : annotation_sort`."""

    name: Name
    sort: Name
    annotation: Name | None = None
    annotation_sort: Name | None = None


@dataclass(frozen=True)
class BinderEntry(Node):
    """`name : binds (variables) in (scoped) -> result`. The scoped arguments see the variables."""

    name: Name
    variables: tuple[Binding, ...]
    scoped: tuple[Binding, ...]
    result: Name


@dataclass(frozen=True)
class EdgeKindEntry(Node):
    """`name : source -> target [options]`, or with `--` if it is not directed."""

    name: Name
    source: Name
    target: Name
    directed: bool
    options: tuple[Option, ...]


@dataclass(frozen=True)
class SignatureDeclaration(Node):
    """`signature name(parameters)`. A parameter stands for a sort of another signature."""

    name: Name
    parameters: tuple[Name, ...]
    entries: tuple[
        SortEntry | ConstructorEntry | BinderEntry | VertexKindEntry | EdgeKindEntry, ...
    ]


# Encoders and decoders


@dataclass(frozen=True)
class SignatureUse(Node):
    """`Stack(Colour)`"""

    name: Name
    arguments: tuple[Name, ...]


@dataclass(frozen=True)
class Width(Node):
    """`dim sort = width`"""

    sort: Name
    width: Expression


@dataclass(frozen=True)
class OperationRule(Node):
    """`op operation(parameters) mode state |-> body`. It names all the arguments or none."""

    operation: Name
    parameters: tuple[Name, ...]
    mode: Literal["plain", "recurrent", "attention"]  # the last two treat the term as a chain
    state: Name | None  # in those modes, the body's name for what the rest of the chain gives
    body: Expression


@dataclass(frozen=True)
class VarInitRule(Node):
    """`var_init sort from annotation_sort as parameter |-> body`. The body also sees `level`."""

    sort: Name
    annotation_sort: Name | None
    parameter: Name | None
    body: Expression


@dataclass(frozen=True)
class Iterations(Node):
    """`iterations count`: the rounds of messages in a graph encoder."""

    count: Constant


@dataclass(frozen=True)
class Aggregate(Node):
    """`aggregate mode`: how a vertex pools its messages, such as `mean`."""

    mode: Name


@dataclass(frozen=True)
class GraphRule(Node):
    """`init kind(payload)`, `message[kind](from, to, edge?)` or `update[kind](state, inbox)`."""

    stage: Literal["init", "message", "update"]
    kind: Name
    parameters: tuple[Name, ...]
    body: Expression


@dataclass(frozen=True)
class Readout(Node):
    """`readout |-> body` gives a graph's vector. The body sees the vertices' as `embeds`."""

    body: Expression


@dataclass(frozen=True)
class EncoderDeclaration(Node):
    """`encoder name : signature [options]`, above its entries."""

    name: Name
    signature: SignatureUse
    options: tuple[Option, ...]
    entries: tuple[
        Width | OperationRule | VarInitRule | Iterations | Aggregate | GraphRule | Readout, ...
    ]


@dataclass(frozen=True)
class Head(Node):
    """`kind[target](parameter) |-> body`: one step of a decoder, such as choosing an operation.

    The target is the sort or the operation that it is for, if it is not for all.
    """

    kind: Name
    target: Name | None
    parameter: Name
    body: Expression


@dataclass(frozen=True)
class DecoderDeclaration(Node):
    """`decoder name : signature [options]`, above its entries."""

    name: Name
    signature: SignatureUse
    options: tuple[Option, ...]
    entries: tuple[Width | Head, ...]


@dataclass(frozen=True)
class LossDeclaration(Node):
    """`loss name [options]`, above its body."""

    name: Name
    options: tuple[Option, ...]
    body: Expression


# Deductions


@dataclass(frozen=True)
class CompoundPattern(Node):
    """The pattern `functor(arguments)`. `X/Y` and `X\\Y` have the functors `/` and `\\`."""

    functor: str
    arguments: tuple[Pattern, ...]


# A Variable stands for an atom if the deduction lists its name under `atoms`.
Pattern: TypeAlias = Variable | Constant | CompoundPattern


@dataclass(frozen=True)
class AtomsEntry(Node):
    """`atoms names`: the constants of a deduction's patterns."""

    names: tuple[Name, ...]


@dataclass(frozen=True)
class DeductionRule(Node):
    """`rule name : premises |- conclusion #[options]`"""

    name: Name
    premises: tuple[Pattern, ...]
    conclusion: Pattern
    options: tuple[Option, ...]

    @property
    def learnable(self) -> bool:
        return any(option.key == "learnable" for option in self.options)


@dataclass(frozen=True)
class AnyAtom(Node):
    """The category `{A, B}`, or `*`, which has no names and stands for every atom."""

    names: tuple[Name, ...]


@dataclass(frozen=True)
class LexiconEntry(Node):
    """`"words" : category = form #[options]`"""

    words: tuple[str, ...]
    category: Pattern | AnyAtom
    form: Pattern
    options: tuple[Option, ...]

    @property
    def learnable(self) -> bool:
        return any(option.key == "learnable" for option in self.options)


@dataclass(frozen=True)
class DeductionDeclaration(Node):
    """`deduction name : domain -> codomain [options]`, above its entries."""

    name: Name
    domain: Name
    codomain: Name
    options: tuple[Option, ...]
    entries: tuple[AtomsEntry | DeductionRule | LexiconEntry, ...]


# Programs


@dataclass(frozen=True)
class ObjectDeclaration(Node):
    """`object name : space sizes`, as in `object Line : Real 1`."""

    name: Name
    space: Name
    sizes: tuple[int, ...]


@dataclass(frozen=True)
class Draw(Node):
    """`sample name <- family(arguments)`, or `observe` likewise. Every argument has a value."""

    observed: bool
    name: Name
    family: Name
    arguments: tuple[Option, ...]


@dataclass(frozen=True)
class Let(Node):
    name: Name
    value: Expression


@dataclass(frozen=True)
class ScoreStep(Node):
    """`score name = value` adds the value to the log joint."""

    name: Name
    value: Expression


@dataclass(frozen=True)
class ProgramDeclaration(Node):
    """`program name(inputs) : domain -> codomain`, above its steps and `return result`.

    The domain and the codomain are products of declared objects, as in `Line * Line`.
    """

    name: Name
    inputs: tuple[Name, ...]
    domain: tuple[Name, ...]
    codomain: tuple[Name, ...]
    steps: tuple[Draw | Let | ScoreStep, ...]
    result: Expression


@dataclass(frozen=True)
class Export(Node):
    name: Name


Declaration: TypeAlias = (
    SignatureDeclaration
    | EncoderDeclaration
    | DecoderDeclaration
    | LossDeclaration
    | DeductionDeclaration
    | ObjectDeclaration
    | ProgramDeclaration
    | Export
)
