"""Checking an encoder's declaration against its signature, and making its spec.

A *signature* lists *sorts* (types) and the *operations* that build trees of them. An *encoder*
computes a tree's vector bottom up. Each *entry*, or line, replaces one of its default networks:

    encoder Fold : Calc
        op Call(f, x) |-> f + x                  the rule of one operation
        var_init Expr from Ty as t |-> tanh(t)   a bound variable's vector, from its type's

An encoder of graphs has entries for its message passing instead. With `[factory=F]` there are no
such entries, as the Python function F builds the whole encoder.

`signatures.use` gives an *instance*: the signature with its parameters filled, as in
`Stack(Colour)`. The helpers from entries.py raise a `CompileError`, and their strings are the nouns
for its message. `bodies.check(body, names)` raises if an expression uses a name that it lacks.
"""

from __future__ import annotations

from qvr_bridge.errors import CompileError
from qvr_bridge.resolver.bodies import BodyChecker
from qvr_bridge.resolver.declarations import EncoderSpec
from qvr_bridge.resolver.entries import (
    add_once,
    by_key,
    count,
    distinct,
    given,
    look_up,
    name_in,
    one_of,
    plain_value,
)
from qvr_bridge.resolver.parameters import SignatureInstance
from qvr_bridge.resolver.signatures import DeclaredSignatures
from qvr_bridge.resolver.widths import allow_only_widths, sort_widths
from qvr_bridge.syntax import tree

POOLS = ("mean", "sum", "max")
#: Each shipped factory's options, with the names that each may be, or `int` for a whole number.
FACTORY_OPTIONS: dict[str, dict[str, type[int] | tuple[str, ...]]] = {
    "rnn_encoder": {"dim": int},
    "transformer_encoder": {"dim": int},
    "bow_encoder": {"dim": int},
    "tree_lstm_encoder": {"dim": int},
    "gnn_encoder": {"dim": int, "iterations": int, "readout": POOLS, "aggregate": POOLS},
    "role_binding": {"dim": int},
}


def resolve_encoder(
    declaration: tree.EncoderDeclaration, signatures: DeclaredSignatures, bodies: BodyChecker
) -> EncoderSpec:
    instance = signatures.use(declaration.signature)
    signature = instance.signature
    factory, options = _factory(declaration)
    sorts = {**signature.vertex_kinds, **signature.sorts}
    widths = sort_widths(declaration, instance, sorts, required=factory is None)
    encoder = EncoderSpec(
        str(declaration.name), declaration.at, signature, widths, factory, options
    )
    for entry in declaration.entries:
        match entry:
            case tree.Readout(body) if (
                "readout" in signature.operations and not signature.vertex_kinds
            ):
                # The brace form has no `op` to tell this rule from a graph's readout.
                name = tree.name_at("readout", entry.at)
                rule = tree.OperationRule(name, (), "plain", None, body, at=entry.at)
                _add_operation_rule(encoder, rule, bodies)
            case tree.OperationRule():
                _add_operation_rule(encoder, entry, bodies)
            case tree.VarInitRule():
                _add_var_init(encoder, entry, instance, bodies)
            case tree.Iterations() | tree.Aggregate() | tree.Readout() | tree.GraphRule():
                _add_graph_entry(encoder, entry, bodies)
    return encoder


def _factory(
    declaration: tree.EncoderDeclaration,
) -> tuple[tree.Name | None, dict[tree.Name, object]]:
    """The factory, if there is one, and the options that go to it."""
    options = by_key(declaration.options, None)
    if "factory" not in options:
        by_key(declaration.options, ["factory"])  # refuses any option, since none applies
        return None, {}
    factory = name_in(given(options.pop("factory")), "a factory")
    allow_only_widths(declaration, f"factory={factory}")
    known = FACTORY_OPTIONS.get(factory)  # None for a user's factory, which may take anything
    if known is not None:
        for key, option in by_key(options.values(), known).items():
            choices = known[key]
            if isinstance(choices, tuple):
                one_of(tree.name_at(str(_value(option)), given(option).at), choices, key)
            else:
                count(given(option), f"`{key}`", least=0 if key == "iterations" else 1)
    return factory, {option.key: _value(option) for option in options.values()}


def _value(option: tree.Option) -> object:
    """An option's value as Python data. A bare flag is True."""
    return True if option.value is None else plain_value(option.value)


def _add_operation_rule(
    encoder: EncoderSpec, rule: tree.OperationRule, bodies: BodyChecker
) -> None:
    operation = look_up(encoder.signature.operations, rule.operation, "operation")
    add_once(encoder.rules, rule.operation, rule, "rule for")
    arguments = operation.arguments
    if rule.parameters and len(rule.parameters) != len(arguments):
        raise CompileError(
            f"`{operation.name}` takes ({', '.join(arguments)}), "
            f"and this rule names {len(rule.parameters)}",
            rule.at,
            "name all of the arguments or none",
        )
    # `recurrent` and `attention` rules treat the last argument as the rest of a chain, and name
    # what they get from it `rule.state`.
    if rule.mode == "recurrent" and not arguments:
        raise CompileError("`recurrent` needs an operation with an argument", rule.at)
    is_chain_link = not operation.variables and arguments[-1:] == (operation.result,)
    if rule.mode == "attention" and not is_chain_link:
        raise CompileError(
            "`attention` needs a constructor whose last argument is of its own sort", rule.at
        )
    names = [*rule.parameters, rule.state] if rule.state else rule.parameters
    bodies.check(rule.body, distinct(names, "argument"))


def _add_var_init(
    encoder: EncoderSpec, rule: tree.VarInitRule, instance: SignatureInstance, bodies: BodyChecker
) -> None:
    """Add the rule that gives a bound variable its vector, perhaps from its annotation's."""
    sorts = encoder.signature.sorts
    sort = look_up(sorts, instance.sort_name(rule.sort), "sort").name
    annotation = None
    if rule.annotation_sort:
        annotation = look_up(sorts, instance.sort_name(rule.annotation_sort), "sort").name
    described = f"`{sort}` from `{annotation}`" if annotation else f"`{sort}` with no annotation"
    if (sort, annotation) in encoder.var_inits:
        raise CompileError(f"repeated var_init for {described}", rule.at)
    if (sort, annotation) not in encoder.signature.variable_kinds:
        raise CompileError(f"no binder binds a variable of sort {described}", rule.at)
    # The names need not be `distinct`: a parameter called `level` shadows the supplied one.
    bodies.check(rule.body, filter(None, ["level", rule.parameter]))
    encoder.var_inits[sort, annotation] = rule


def _add_graph_entry(
    encoder: EncoderSpec,
    entry: tree.Iterations | tree.Aggregate | tree.Readout | tree.GraphRule,
    bodies: BodyChecker,
) -> None:
    """Add a part of a message-passing network: its rounds, pooling, readout or a stage's rule."""
    signature = encoder.signature
    if not signature.vertex_kinds:
        raise CompileError(
            f"this is for graphs, and `{signature.name}` has no vertex kinds", entry.at
        )
    match entry:
        case tree.Iterations():
            if encoder.iterations is not None:
                raise CompileError("repeated `iterations`", entry.at)
            encoder.iterations = count(entry.count, "`iterations`", least=0)
        case tree.Aggregate():
            if encoder.aggregate is not None:
                raise CompileError("repeated `aggregate`", entry.at)
            encoder.aggregate = one_of(entry.mode, POOLS, "aggregation")
        case tree.Readout(body):
            if encoder.readout or encoder.pool:
                raise CompileError("repeated `readout`", entry.at)
            # `mean_pool` and its like are built in, unless the file declares that name.
            pools = {f"{pool}_pool": pool for pool in POOLS}
            if isinstance(body, tree.Variable) and body.name in pools.keys() - bodies.declared:
                encoder.pool = pools[body.name]
            else:
                bodies.check(body, ["embeds"])
                encoder.readout = entry
        case tree.GraphRule():
            _add_graph_rule(encoder, entry, bodies)


def _add_graph_rule(encoder: EncoderSpec, rule: tree.GraphRule, bodies: BodyChecker) -> None:
    """Add the `message` of a kind of edge, or the `init` or `update` of a kind of vertex."""
    signature = encoder.signature
    if rule.stage == "message":
        kind = one_of(rule.kind, signature.edge_kinds, "edge kind")
        _sender, _receiver, *payload = rule.parameters
        if payload and not signature.edge_kinds[kind].dim:
            raise CompileError(
                f"`{kind}` has no payload", payload[0].at, "give the edge kind a dim"
            )
    else:
        kind = one_of(rule.kind, signature.vertex_kinds, "vertex kind")
    if (rule.stage, kind) in encoder.graph_rules:
        raise CompileError(f"repeated `{rule.stage}` for `{kind}`", rule.at)
    bodies.check(rule.body, distinct(rule.parameters, "argument"))
    encoder.graph_rules[rule.stage, kind] = rule
