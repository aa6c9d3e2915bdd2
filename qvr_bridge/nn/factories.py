"""Ready-made encoders, decoders and signatures, and the registry that `factory=NAME` reads.

A signature lists the sorts and constructors of terms, or the kinds in graphs. An encoder turns a
term or a graph into a vector, its code, and a decoder turns a code into a term. A factory is a
function from a signature to an encoder, which a .qvr file can name in place of writing rules. Those
for lists and trees find the constructors by their shape, whatever they are called.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from logic.errors import KanlogError
from qvr_bridge.checking.checker import Signature
from qvr_bridge.nn.base.kernels import tanh
from qvr_bridge.nn.base.layers import LearnedVector, Network
from qvr_bridge.nn.base.widths import DEFAULT_WIDTH, all_widths, one_width
from qvr_bridge.nn.decoder.decoder import Decoder
from qvr_bridge.nn.encoder.encoder import Encoder
from qvr_bridge.nn.encoder.graph import DEFAULT_ITERATIONS, MessagePassing
from qvr_bridge.nn.role_binding import RoleBindingEncoder
from qvr_bridge.signature import EdgeKind, Operation, Sort, distinct_words
from qvr_bridge.terms import Argument, Term, Word, make_term

Factory = TypeVar("Factory", bound=Callable[..., Encoder])

FACTORIES: dict[str, Callable[..., Encoder]] = {}


def register_factory(name: str) -> Callable[[Factory], Factory]:
    """Decorate a function of a signature and keyword options, to make it a `factory=name`."""

    def register(factory: Factory) -> Factory:
        FACTORIES[name] = factory
        return factory

    return register


def _widths(signature: Signature, dim: int | None) -> dict[str, int]:
    """The width of each sort's vectors: `dim` for all if it is given, and else as declared."""
    return all_widths(signature, one_width(signature, dim) if dim else None)


def _shaped(signature: Signature, shape: str, *patterns: tuple[bool, ...]) -> list[Operation]:
    """The constructors of whole terms, one for each pattern, whatever they are called.

    A pattern says for each argument whether it is recursive, that is, of the constructor's own
    sort: (False, True) is Cons(member, list), and () is Nil. `shape` says the same for the error.
    """
    sort = signature.sort().name
    productions = signature.productions(sort)
    by_pattern = {}
    for operation in productions:
        takes_index = any(signature.sorts[name].kind == "index" for name in operation.arguments)
        if not operation.variables and not takes_index:  # these factories know no variables
            by_pattern[tuple(argument == sort for argument in operation.arguments)] = operation
    if len(productions) != len(patterns) or set(by_pattern) != set(patterns):
        raise KanlogError(
            f"the constructors of {sort} have the wrong shape for this factory",
            hint=f"it needs {shape}, under any names",
        )
    return [by_pattern[pattern] for pattern in patterns]


def _list_encoder(
    signature: Signature | None, dim: int | None, step: Callable[[int, int], nn.Module]
) -> Encoder:
    """An encoder of lists. `step` builds the rule for Cons, from the head's and tail's widths.

    The code of Nil is learned, and starts at zero.
    """
    signature = signature or seq_signature()
    nil, cons = _shaped(signature, "Nil : -> Seq and Cons : A, Seq -> Seq", (), (False, True))
    widths = _widths(signature, dim)
    head_width, tail_width = (widths[sort] for sort in cons.arguments)
    rules = {nil.name: LearnedVector(tail_width, 0.0), cons.name: step(head_width, tail_width)}
    return Encoder(signature, widths, rules)


class _Mix(nn.Module):
    """A list's Cons: a GELU network over a projection of the head and one of the tail."""

    def __init__(self, head: int, tail: int) -> None:
        super().__init__()
        self.head = nn.Linear(head, tail)
        self.tail = nn.Linear(tail, tail)
        self.hidden = nn.Linear(2 * tail, tail)
        self.output = nn.Linear(tail, tail)

    def forward(self, head: Tensor, tail: Tensor) -> Tensor:
        joined = torch.cat([self.head(head), self.tail(tail)], 1)
        result: Tensor = self.output(functional.gelu(self.hidden(joined)))
        return result


class _Add(nn.Module):
    """A list's Cons: the head plus the tail."""

    def __init__(self, head: int, tail: int) -> None:
        super().__init__()
        if head != tail:
            raise KanlogError(f"this factory adds a head of width {head} to a tail of width {tail}")

    def forward(self, head: Tensor, tail: Tensor) -> Tensor:
        return head + tail


class _GatedNode(nn.Module):
    """A tree's node: a learned gate between the mean of its children and a new vector."""

    def __init__(self, label: int, width: int) -> None:
        super().__init__()
        self.label = nn.Linear(label, width)
        self.candidate = Network(3 * width, width)
        self.gate = Network(3 * width, width)

    def forward(self, label: Tensor, left: Tensor, right: Tensor) -> Tensor:
        joined = torch.cat([self.label(label), left, right], 1)
        mean, candidate = (left + right) / 2, tanh(self.candidate(joined))
        return torch.lerp(mean, candidate, self.gate(joined).sigmoid())


@register_factory("rnn_encoder")
def rnn_encoder(sig: Signature | None = None, dim: int | None = None) -> Encoder:
    """For lists: a GRU cell with the head as its input and the tail's code as its state."""
    return _list_encoder(sig, dim, nn.GRUCell)


@register_factory("transformer_encoder")
def transformer_encoder(sig: Signature | None = None, dim: int | None = None) -> Encoder:
    """For lists: a GELU network over the projected head and tail. It has no attention."""
    return _list_encoder(sig, dim, _Mix)


@register_factory("bow_encoder")
def bow_encoder(sig: Signature | None = None, dim: int | None = None) -> Encoder:
    """For lists: the sum of the members."""
    return _list_encoder(sig, dim, _Add)


@register_factory("tree_lstm_encoder")
def tree_lstm_encoder(sig: Signature | None = None, dim: int | None = None) -> Encoder:
    """For labelled binary trees: a gate between a new vector and the mean of the children."""
    signature = sig or tree_signature()
    shape = "Leaf : L -> Tree and Node : B, Tree, Tree -> Tree"
    leaf, node = _shaped(signature, shape, (False,), (False, True, True))
    widths = _widths(signature, dim)
    rules: Mapping[str, nn.Module] = {
        leaf.name: nn.Linear(widths[leaf.arguments[0]], widths[leaf.result]),
        node.name: _GatedNode(widths[node.arguments[0]], widths[node.result]),
    }
    return Encoder(signature, widths, rules)


@register_factory("gnn_encoder")
def gnn_encoder(
    signature: Signature,
    iterations: int = DEFAULT_ITERATIONS,
    dim: int = DEFAULT_WIDTH,
    readout: str = "mean",
    aggregate: str = "mean",
) -> Encoder:
    """For graphs: learned messages and GRU updates. `dim` is for kinds that declare no width."""
    if not signature.vertex_kinds:
        raise KanlogError(f"this factory is for graphs, and {signature.name} has no vertex kinds")
    widths = all_widths(signature, otherwise=dim)
    graph = MessagePassing(signature, widths, iterations, readout=readout, aggregate=aggregate)
    return Encoder(signature, widths, graph=graph)


@register_factory("role_binding")
def role_binding(signature: Signature, dim: int | None = None) -> Encoder:
    """For any terms: a sum of permuted vectors, which a decoder with `inverts=` takes apart."""
    declared = {sort.dim for sort in signature.sorts.values() if sort.dim}
    if dim is None and len(declared) > 1:
        raise KanlogError("this factory needs one width for all sorts", hint="give it a dim")
    return RoleBindingEncoder(signature, dim or min(declared, default=RoleBindingEncoder.WIDTH))


def _signature(name: str, dim: int, root: str, constructors: Mapping[str, list[str]]) -> Signature:
    """A signature whose constructors all give `root`. Any other sort that they take has words."""
    data = [sort for sorts in constructors.values() for sort in sorts if sort != root]
    return Signature(
        name,
        {root: Sort(root, "object", dim)} | {sort: Sort(sort, "data", dim) for sort in data},
        {op: Operation(op, tuple(sorts), root) for op, sorts in constructors.items()},
    )


def seq_signature(name: str = "Seq", dim: int = DEFAULT_WIDTH) -> Signature:
    """`Nil : -> Seq` and `Cons : A, Seq -> Seq`."""
    return _signature(name, dim, "Seq", {"Nil": [], "Cons": ["A", "Seq"]})


def tree_signature(name: str = "Tree", dim: int = DEFAULT_WIDTH) -> Signature:
    """`Leaf : L -> Tree` and `Node : B, Tree, Tree -> Tree`."""
    return _signature(name, dim, "Tree", {"Leaf": ["L"], "Node": ["B", "Tree", "Tree"]})


def graph_signature(
    name: str,
    vertex_kinds: Mapping[str, int],
    edge_kinds: Mapping[str, tuple[str, str, bool] | tuple[str, str, bool, int]],
    vocabularies: Mapping[str, Iterable[Word]] | None = None,
) -> Signature:
    """A signature of graphs, as in `graph_signature("M", {"Atom": 16}, {"bond": edge})`.

    Each vertex kind has a width, and each edge kind a tuple (source, target, directed). If its
    edges carry payloads, words or vectors, their width comes fourth. `vocabularies` has the words
    of any vertex or edge kinds that allow only those.
    """
    words_of = {kind: distinct_words(kind, words) for kind, words in (vocabularies or {}).items()}
    vertices = {
        kind: Sort(kind, "data", width, words_of.get(kind)) for kind, width in vertex_kinds.items()
    }
    edges = {kind: EdgeKind(kind, *fields) for kind, fields in edge_kinds.items()}
    with_payloads = set(vertices)
    for kind, edge in edges.items():
        if unknown := {edge.source, edge.target} - vertices.keys():
            raise KanlogError(f"the edge kind {kind} joins {min(unknown)}, which is no vertex kind")
        if edge.dim:
            with_payloads.add(kind)
            edges[kind] = replace(edge, vocab=words_of.get(kind))
    if stray := words_of.keys() - with_payloads:
        raise KanlogError(f"{min(stray)} has a vocabulary, and is no kind with payloads")
    return Signature(name, vertex_kinds=vertices, edge_kinds=edges)


def list_to_term(items: Iterable[Argument], cons: str = "Cons", nil: str = "Nil") -> Term:
    """A Python list as a term, with these names for its two constructors.

    >>> list_to_term(["a", "b"])
    Cons("a", Cons("b", Nil))
    """
    term = make_term(nil)
    for item in reversed(list(items)):
        term = make_term(cons, item, term)
    return term


def term_to_list(term: Term) -> list[Argument]:
    """The members of a list, whatever its two constructors are called."""
    items = []
    while len(term.args) == 2 and isinstance(term.args[1], Term):
        items.append(term.args[0])
        term = term.args[1]
    if term.args:
        raise KanlogError(f"{term.op} with {len(term.args)} arguments is no part of a list")
    return items


def _fewest_arguments_first(signature: Signature) -> list[Operation]:
    return sorted(signature.operations.values(), key=lambda operation: len(operation.arguments))


def _word_sorts(signature: Signature, operations: Iterable[Operation]) -> list[str]:
    """The sorts of the words that these constructors take, once for each constructor."""
    arguments = [sort for operation in operations for sort in dict.fromkeys(operation.arguments)]
    return [sort for sort in arguments if signature.sorts[sort].kind == "data"]


def _decoder(
    signature: Signature,
    dim: int | None,
    depth: int,
    word_sorts: list[str],
    vocabularies: list[Iterable[Word] | None],
) -> Decoder:
    """A default decoder, in which each of `word_sorts` gets the vocabulary in the same place."""
    words_by_sort: dict[str, list[Word]] = {}
    for sort, words in zip(word_sorts, vocabularies, strict=False):  # a tree may have no labels
        if words is not None:
            words_by_sort.setdefault(sort, []).extend(words)  # leaves and labels may share a sort
    return Decoder(signature, one_width(signature, dim) if dim else None, depth, words_by_sort)


def ar_decoder(
    sig: Signature | None = None,
    dim: int | None = None,
    vocab: Iterable[Word] | None = None,
    depth: int = 64,
) -> Decoder:
    """The default decoder for lists of at most `depth` words."""
    signature = sig or seq_signature()
    word_sorts = _word_sorts(signature, _fewest_arguments_first(signature))
    return _decoder(signature, dim, depth, word_sorts, [vocab])


def tree_decoder(
    sig: Signature | None = None,
    dim: int | None = None,
    leaf_vocab: Iterable[Word] | None = None,
    label_vocab: Iterable[Word] | None = None,
    depth: int = 12,
) -> Decoder:
    """The default decoder for labelled binary trees.

    If the leaves hold no words, either vocabulary may give the labels, and `label_vocab` wins.
    """
    signature = sig or tree_signature()
    operations = _fewest_arguments_first(signature)
    leaf_sorts = _word_sorts(signature, [op for op in operations if op.result not in op.arguments])
    label_sorts = _word_sorts(signature, [op for op in operations if op.result in op.arguments])
    if not leaf_sorts and label_vocab is not None:
        return _decoder(signature, dim, depth, label_sorts, [label_vocab])
    return _decoder(signature, dim, depth, leaf_sorts + label_sorts, [leaf_vocab, label_vocab])
