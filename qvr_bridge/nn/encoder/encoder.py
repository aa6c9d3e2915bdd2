"""Encoders: a fold over terms, and message passing over graphs.

A signature lists sorts, and operations (constructors) over them. An encoder has a rule for each
operation, which makes a node's vector from those of its arguments. A word's vector is looked up,
and a bound variable's is made from its annotation, such as its type. The root's vector is the
term's code.

`Encoder` holds the rules. It hands a batch of terms to `fold`, and one of graphs to
`MessagePassing`. Within a training step, the calls that give whole codes also fire (evaluate) the
losses that are attached to this encoder.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from logic.errors import KanlogError
from qvr_bridge.checking.checker import Signature
from qvr_bridge.checking.graphs import TupleGraph
from qvr_bridge.errors import refuse_unknown
from qvr_bridge.nn.base.batch import batch_of
from qvr_bridge.nn.base.context import Context
from qvr_bridge.nn.base.distributed import with_every_parameter
from qvr_bridge.nn.base.embedding import WordEmbedding
from qvr_bridge.nn.base.layers import Named
from qvr_bridge.nn.base.modules import Declared
from qvr_bridge.nn.base.transforms import entry_point
from qvr_bridge.nn.base.widths import all_widths
from qvr_bridge.nn.bodies.losses import fire
from qvr_bridge.nn.bodies.namespace import Scriptable
from qvr_bridge.nn.bodies.values import BodyValue, Column, Frame
from qvr_bridge.nn.encoder.fold import fold
from qvr_bridge.nn.encoder.graph import MessagePassing, graph_batch
from qvr_bridge.nn.encoder.graph_arrays import GraphArrays
from qvr_bridge.nn.encoder.step_kinds import StepKinds
from qvr_bridge.nn.encoder.term_rules import (
    DefaultRule,
    DefaultVariable,
    ModuleRule,
    Rule,
)
from qvr_bridge.signature import VariableKind
from qvr_bridge.terms import BOUND_VAR, Argument, Term, Word, is_lone


class NodeCodes(NamedTuple):
    """Subterms, words and indices, and a row for each."""

    nodes: list[Argument]
    codes: Tensor


class Encoder(Declared, Scriptable):
    """Maps the terms and graphs of a signature to vectors. What is left out takes its default.

    `rules` are by operation. `variables` are by a variable's sort, or by the pair of that and its
    annotation's sort. Each is a module that takes a matrix for each argument, with a row for each
    node. `widths` and `embeddings` are by sort.
    """

    METHODS = ("forward_graph",)  # what an expression in a .qvr file may call

    def __init__(
        self,
        signature: Signature,
        widths: Mapping[str, int] | None = None,
        rules: Mapping[str, nn.Module] | None = None,
        variables: Mapping[Any, nn.Module] | None = None,
        embeddings: Mapping[str, WordEmbedding] | None = None,
        graph: MessagePassing | None = None,
    ) -> None:
        super().__init__()
        self.signature = signature
        self.widths = widths = all_widths(signature, widths)
        self.step_kinds = StepKinds(signature, widths)
        refuse_unknown(rules or (), signature.operations, "rules", "operation")
        refuse_unknown(embeddings or (), signature.sorts, "embeddings", "sort")
        self.embeddings = Named(embeddings)
        for sort in signature.sorts.values():
            if sort.kind == "data" and sort.name not in self.embeddings:
                self.embeddings[sort.name] = WordEmbedding(widths[sort.name], sort.vocab)
        self.rules = Named({name: _as_rule(rule) for name, rule in (rules or {}).items()})
        for name, operation in signature.operations.items():
            if name not in self.rules:
                self.rules[name] = DefaultRule(
                    signature, widths, operation.arguments, operation.result
                )
        self.variables = Named[Rule]()
        by_kind = {_kind_name(key): module for key, module in (variables or {}).items()}
        kinds = [str(kind) for kind in signature.variable_kinds]
        refuse_unknown(by_kind, kinds, "variables", "kind of variable")
        for kind in signature.variable_kinds:
            bound, annotation = kind
            given = by_kind.get(str(kind))
            self.variables[str(kind)] = (
                DefaultVariable(signature, widths, [annotation] if annotation else [], bound)
                if given is None
                else _as_rule(given)
            )
        self.graph = graph or (
            MessagePassing(signature, widths) if signature.vertex_kinds else None
        )

    @property
    def op_fns(self) -> Mapping[str, Rule]:
        """The rules, as QVR's original implementation names them."""
        return MappingProxyType(dict(self.rules.items()))

    @property
    def var_init_fns(self) -> Mapping[str | tuple[str, str], Rule]:
        """Likewise those of variables, by sort, with the annotation's sort if there is one."""
        rules: dict[str | tuple[str, str], Rule] = {}
        for kind in self.signature.variable_kinds:
            key = (kind.sort, kind.annotation_sort) if kind.annotation_sort else kind.sort
            rules[key] = self.variables[str(kind)]
        return MappingProxyType(rules)

    @entry_point
    def forward(
        self,
        terms: Term | Word | GraphArrays | Iterable[Term | Word] | Iterable[TupleGraph],
        ctx: Context | None = None,
        sort: str | None = None,
    ) -> Tensor:
        """The code of a term, or a matrix with the code of each term or graph of a list.

        The terms have the signature's first sort of trees, unless `sort` names another. `ctx` has
        the vectors of their free variables.
        """
        if isinstance(terms, GraphArrays):
            codes = self.forward_graphs(terms)
            return codes[0] if terms.batch is None else codes
        is_one = is_lone(terms)
        listed: list[Any] = [terms] if is_one else list(terms)  # type: ignore[arg-type]
        if self.graph is not None and (not self.signature.sorts or _are_graphs(listed)):
            return self.forward_graphs(listed)
        context, root = ctx or Context(), self.signature.sort(sort).name
        # Checks the terms, and lays their nodes out as arrays.
        batch = batch_of(self.signature, listed, root, context.sorts)
        if listed:
            codes = fold(self, batch, context).roots(self.widths[root])
        else:
            codes = self.like.new_zeros(0, self.widths[root])
        # Changes no value: DistributedDataParallel needs a gradient for every parameter.
        codes = with_every_parameter(self, codes)
        self._fire(listed, codes)
        return codes[0] if is_one else codes

    @entry_point
    def node_codes(
        self,
        terms: Term | Word | Iterable[Term | Word],
        ctx: Context | None = None,
        sort: str | None = None,
        *,
        of: str | None = None,
    ) -> Any:
        """A term's nodes in preorder, and a matrix with the code of each; or a list of such pairs.

        `of` keeps only the nodes of one sort. It is needed if their widths differ.
        """
        listed: list[Any] = [terms] if is_lone(terms) else list(terms)  # type: ignore[arg-type]
        context = ctx or Context()
        batch = batch_of(self.signature, listed, self.signature.sort(sort).name, context.sorts)
        if not listed:
            return []
        workspace = fold(self, batch, context)
        kept = np.arange(batch.node_count)
        if of is not None:
            kept = np.flatnonzero(
                batch.sort == batch.sort_names.index(self.signature.sort(of).name)
            )
        widths = set(workspace.widths[kept].tolist())
        if len(widths) > 1:
            raise KanlogError("these nodes' codes differ in width", hint="choose a sort with of=")
        if widths:
            codes = with_every_parameter(self, workspace.get(kept, widths.pop()))
        else:
            codes = self.like.new_zeros(0, self.widths[of or ""])
        # The batch numbers its nodes in this same order, and `owner` gives each node's term.
        nodes = [node for term in listed for node in _preorder(term)]
        kept_nodes = (nodes[number] for number in kept.tolist())
        sizes = np.bincount(batch.owner[kept], minlength=len(listed)).tolist()
        pairs = [
            NodeCodes(list(islice(kept_nodes, len(part))), part)
            for part in torch.split(codes, sizes)
        ]
        return pairs[0] if is_lone(terms) else pairs

    @entry_point
    def vertex_codes(
        self, graphs: GraphArrays | Iterable[TupleGraph], *, of: str | None = None
    ) -> list[Tensor]:
        """For each graph, a matrix with the final state of each vertex.

        `of` keeps only the vertices of one kind. It is needed if their widths differ.
        """
        passing = self._passing()
        states, sizes = passing.vertex_codes(graph_batch(self.signature, graphs), of)
        return list(with_every_parameter(self, states).split_with_sizes(sizes))

    @entry_point
    def forward_graphs(self, graphs: GraphArrays | Iterable[TupleGraph]) -> Tensor:
        """A matrix with the code of each graph, which is a pair of vertices and edges."""
        given = graphs if isinstance(graphs, GraphArrays) else list(graphs)
        passing = self._passing()
        codes = with_every_parameter(self, passing(graph_batch(self.signature, given)))
        self._fire(given if isinstance(given, list) else list(range(len(codes))), codes)
        return codes

    def forward_graph(
        self, vertices: Sequence[tuple[str, object]], edges: Sequence[tuple[Any, ...]]
    ) -> Tensor:
        """The code of a graph of `(kind, payload)` vertices and `(kind, source, target)` edges."""
        return self.forward_graphs([(vertices, edges)])[0]

    def call_in_body(self, frame: Frame, method: str, arguments: list[BodyValue]) -> BodyValue:
        """Serve `E(x)` in a written expression for all the frame's rows at once, if possible."""
        if method == "__call__" and len(arguments) == 1:
            if not self.signature.sorts:
                return self.forward_graphs(frame.rows(arguments[0]))
            terms = frame.rows(arguments[0])
            if all(isinstance(term, Term) for term in terms):
                return self(terms)
        return super().call_in_body(frame, method, arguments)

    def _fire(self, inputs: list[BodyValue], codes: Tensor) -> None:
        """Evaluate this encoder's losses, if a step is open. They can read the trace's names."""
        trace = {"term": Column(inputs), "input": Column(inputs), "code": codes}
        fire("encoder", self, trace, len(inputs))

    def _passing(self) -> MessagePassing:
        if self.graph is None:
            raise KanlogError(f"signature {self.signature.name} has no vertex kinds, so no graphs")
        return self.graph


def _are_graphs(listed: list[Any]) -> bool:
    return bool(listed) and isinstance(listed[0], tuple | list | GraphArrays)


def _preorder(term: Term | Word) -> Iterator[Argument]:
    """As a flat term numbers them: a BoundVar is one node with its index."""
    steps = term.walk() if isinstance(term, Term) else iter([term])
    for node in steps:
        yield node
        if isinstance(node, Term) and node.op == BOUND_VAR:
            next(steps)


def _kind_name(key: str | tuple[str, str | None]) -> str:
    """A key of `variables=` as text: "Expr", or "Expr from Ty" for the pair of those sorts."""
    return key if isinstance(key, str) else str(VariableKind(*key))


def _as_rule(module: nn.Module) -> Rule:
    return module if isinstance(module, Rule) else ModuleRule(module)
