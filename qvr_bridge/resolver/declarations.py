"""The declarations of a .qvr file, once every name in them is resolved and checked.

These are plain records: the resolver fills them from the syntax tree (`tree`), and nn/ builds torch
modules from them. `at` is a position in the file, for errors.

A *signature* says which trees, or *terms*, are well formed. It has *operations*, such as
`Cons : Word, List -> List`, over *sorts*, which are types. An *object* sort holds what operations
give, and a *data* sort holds words. A *binder* is an operation that introduces variables, each
perhaps *annotated* by an argument, such as its type. A signature of graphs has *vertex kinds* and
edge kinds instead. An *encoder* turns a term or a graph into a vector, and a *decoder* turns a
vector into a term.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from qvr_bridge.checking.checker import Signature
from qvr_bridge.errors import Location
from qvr_bridge.syntax import tree


@dataclass
class EncoderSpec:
    """An encoder. An operation, variable or graph stage with no rule gets a default network."""

    name: str
    at: Location
    signature: Signature
    #: The length of the vectors of each object sort, data sort and vertex kind. With a `factory`,
    #: only of those for which the file gives one.
    widths: dict[str, int]
    #: The name of a Python function that builds the whole encoder, such as `tree_lstm_encoder`.
    factory: tree.Name | None = None
    options: dict[tree.Name, object] = field(default_factory=dict)  # the factory's keywords
    #: By operation: how a node's vector is computed from those of its arguments.
    rules: dict[str, tree.OperationRule] = field(default_factory=dict)
    #: How a bound variable gets its vector, by its sort and its annotation's sort (or None).
    var_inits: dict[tuple[str, str | None], tree.VarInitRule] = field(default_factory=dict)

    # The rest is for graphs, whose vertices send messages along the edges.
    iterations: int | None = None  # rounds of messages
    aggregate: str | None = None  # "mean", "sum" or "max" of a vertex's incoming messages
    #: By stage and kind: "init" or "update" with a vertex kind, "message" with an edge kind.
    graph_rules: dict[tuple[str, str], tree.GraphRule] = field(default_factory=dict)
    readout: tree.Readout | None = None  # makes the graph's vector from those of its vertices
    pool: str | None = None  # "mean", "sum" or "max", if the readout is just `mean_pool` or such


class HeadTarget(NamedTuple):
    """Where a head applies: to one sort, to one operation, or else wherever no other does.

    A *head* makes one of a decoder's steps from a node's vector. `structure` chooses the operation,
    `primitive` the word and `binder_select` the variable; `factor` gives the arguments' vectors.
    """

    kind: str  # one of those four
    sort: str | None = None
    operation: str | None = None


@dataclass
class DecoderSpec:
    """A decoder, which grows a term from the root down."""

    name: str
    at: Location
    signature: Signature
    #: The length of the vectors of each object and data sort. With `inverts`, only of those for
    #: which the file gives one.
    widths: dict[str, int]
    #: The most edges between object nodes on a path from a term's root.
    depth: int
    #: An earlier encoder whose steps this decoder undoes, with no weights of its own.
    inverts: tree.Name | None = None
    #: If it attends to a source, such as a sentence: the width of the source's vectors.
    memory: int | None = None
    #: The heads that the file writes out. The others are default networks.
    heads: dict[HeadTarget, tree.Head] = field(default_factory=dict)


@dataclass
class LossSpec:
    """A loss: `weight` times `body`, computed whenever the *site* that it is attached to runs."""

    name: str
    at: Location
    body: tree.Expression
    weight: tree.Expression
    #: The kind of site: `on=encoder(E)` gives "encoder". A "global" loss has no site of its own.
    attachment_kind: tree.SiteKind = "global"
    target: str | None = None  # the name of what it is attached to, such as E; None if global
    rule_deduction: str | None = None  # for `on=rule(R, G)`, where the target is R: the deduction G


@dataclass
class DeductionSpec:
    """A weighted chart parser, whose rules derive *items* from a lexicon's or a caller's items."""

    name: str
    at: Location
    atoms: tuple[str, ...]  # the constants, such as NP; any other bare name in a rule is a variable
    rules: dict[str, tree.DeductionRule]  # by name
    lexicon: tuple[tree.LexiconEntry, ...]  # words, each with its category and its form
    semiring: str = "LogProb"  # how weights combine, along one derivation and across several
    start: str | None = None  # the category of a complete parse
    signature: str | None = None  # must exist, but restricts no item: no signature has `X/Y`
    encoder: str | None = None  # names the earlier encoder that gives items their vectors
    depth: int | None = None  # how deep a conclusion's category may nest; None for no limit
    tolerance: float = 0.0  # weights on a cycle are iterated until they move by no more than this
    max_iterations: int = 100_000  # the most items in a chart, and the most rounds on a cycle


@dataclass
class Declarations:
    """A whole file, with each kind of declaration by name."""

    text: str  # the source
    file: str | None = None  # its path, for errors
    #: In one with parameters, such as `Stack(Elem)`, each parameter is a sort of that name.
    signatures: dict[str, Signature] = field(default_factory=dict)
    encoders: dict[str, EncoderSpec] = field(default_factory=dict)
    decoders: dict[str, DecoderSpec] = field(default_factory=dict)
    deductions: dict[str, DeductionSpec] = field(default_factory=dict)
    #: The spaces that programs map between, such as `Real 1`. They are not object sorts.
    objects: dict[str, tree.ObjectDeclaration] = field(default_factory=dict)
    #: Probabilistic programs: steps that sample, observe and score.
    programs: dict[str, tree.ProgramDeclaration] = field(default_factory=dict)
    losses: dict[str, LossSpec] = field(default_factory=dict)
    exports: list[str] = field(default_factory=list)  # the names on `export` lines
