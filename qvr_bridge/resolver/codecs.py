"""Checking encoder and decoder declarations against their signatures, and making their specs.

A *signature* lists *sorts* (types) and the *operations* that build terms of them. Object sorts hold
terms, data sorts words, and index sorts integers that point at bound variables. An encoder computes
a term's vector bottom up, by a *rule* for each operation; or else a *factory*, a Python function,
builds all of it. A decoder grows a term top down by *heads*: `structure` chooses an operation,
`primitive` a word and `binder_select` a variable, and `factor` gives the arguments' vectors.

`signatures.use` gives an *instance*: the signature with its parameters filled, as in
`Stack(Colour)`. The helpers from entries.py raise a `CompileError`, and their strings are the nouns
for its message. `bodies.check(body, names)` raises if an expression uses a name that it lacks.
"""

from __future__ import annotations

from qvr_bridge.errors import CompileError
from qvr_bridge.resolver.bodies import BodyChecker
from qvr_bridge.resolver.declarations import DecoderSpec, EncoderSpec, HeadTarget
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
    unknown,
)
from qvr_bridge.resolver.parameters import SignatureInstance
from qvr_bridge.resolver.signatures import DeclaredSignatures
from qvr_bridge.signature import Sort
from qvr_bridge.syntax import tree

Codec = tree.EncoderDeclaration | tree.DecoderDeclaration

DEFAULT_DEPTH = 8
POOLS = ("mean", "sum", "max")
#: The kinds of sort for which each head may be written.
HEAD_SORTS = {
    "structure": ("object", "data", "index"),
    "primitive": ("data",),
    "factor": ("object",),
    "binder_select": ("object", "data", "index"),
}
#: What a head's body sees besides the node's vector: the number of arguments, or the vectors and
#: levels of the variables in scope.
HEADS_ALSO_SEE = {"factor": ["n"], "binder_select": ["embeds", "levels"]}
# The names that each shipped factory's options may be, or `int` for a positive whole number.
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
    widths = _widths(declaration, instance, sorts, required=factory is None)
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


def resolve_decoder(
    declaration: tree.DecoderDeclaration,
    signatures: DeclaredSignatures,
    bodies: BodyChecker,
    encoders: dict[str, EncoderSpec],
) -> DecoderSpec:
    instance = signatures.use(declaration.signature)
    signature = instance.signature
    root = signature.principal_sort
    if root is None:
        raise CompileError(
            f"`{signature.name}` has no object sort to decode", declaration.signature.at
        )
    # Only a sort that has some finite term has a least depth.
    if root not in signature.checker.least_depths().sorts:
        raise CompileError(
            f"the sort `{root}` has no terms to decode",
            declaration.signature.at,
            "it needs a constructor that ends the recursion",
        )
    options = by_key(declaration.options, ("depth", "inverts", "memory"))
    depth = DEFAULT_DEPTH
    if "depth" in options:
        depth = count(given(options["depth"]), "the depth", least=0)
    inverts = name_in(given(options["inverts"]), "an encoder") if "inverts" in options else None
    if inverts:
        if look_up(encoders, inverts, "encoder").signature is not signature:
            raise CompileError(f"`{inverts}` is not over `{signature.name}`", inverts.at)
        _refuse_body(declaration, f"inverts={inverts}")
    widths = _widths(declaration, instance, dict(signature.sorts), required=inverts is None)
    decoder = DecoderSpec(str(declaration.name), declaration.at, signature, widths, depth, inverts)
    if "memory" in options:
        decoder.memory = count(given(options["memory"]), "the memory's width")
        if inverts:
            raise CompileError("a decoder with `inverts` has no memory", options["memory"].at)
        if len(set(widths.values())) > 1:
            cause = "a decoder with memory needs one width for all its sorts"
            raise CompileError(
                cause, options["memory"].at, "add a `dim SORT = WIDTH` line for each"
            )
    for entry in declaration.entries:
        if isinstance(entry, tree.Head):
            _add_head(decoder, entry, instance, bodies)
    return decoder


def _add_head(
    decoder: DecoderSpec, head: tree.Head, instance: SignatureInstance, bodies: BodyChecker
) -> None:
    target = _head_target(decoder, head, instance)
    if target in decoder.heads:
        raise CompileError(f"repeated head `{head.kind}`", head.at)
    # The names need not be `distinct`: a parameter called `n`, say, shadows the supplied `n`.
    bodies.check(head.body, [head.parameter, *HEADS_ALSO_SEE.get(head.kind, [])])
    decoder.heads[target] = head


def _head_target(decoder: DecoderSpec, head: tree.Head, instance: SignatureInstance) -> HeadTarget:
    """What the name in a head's brackets stands for. A sort goes before an operation."""
    kind, signature = str(head.kind), decoder.signature
    if head.target is None:
        return HeadTarget(kind)
    name = _substituted(head.target, instance)
    sort = signature.sorts.get(name)
    if sort is not None and sort.kind in HEAD_SORTS[kind]:
        return HeadTarget(kind, sort.name)
    if kind == "factor" and name in signature.operations:
        if not signature.operations[name].arguments:
            raise CompileError(f"`{name}` has no arguments, so it has no factor", name.at)
        return HeadTarget(kind, operation=str(name))
    if sort is not None:
        raise CompileError(f"the {sort.kind} sort `{name}` has no {kind}", name.at)
    if kind == "factor":
        raise unknown(name, "sort or operation", [*signature.sorts, *signature.operations])
    raise unknown(name, "sort", signature.sorts)


def _factory(
    declaration: tree.EncoderDeclaration,
) -> tuple[tree.Name | None, dict[tree.Name, object]]:
    """The factory, if there is one, and the options that go to it."""
    options = by_key(declaration.options, None)
    if "factory" not in options:
        by_key(declaration.options, ["factory"])  # refuses any option, since none applies
        return None, {}
    factory = name_in(given(options.pop("factory")), "a factory")
    _refuse_body(declaration, f"factory={factory}")
    if (known := FACTORY_OPTIONS.get(factory)) is not None:
        for key, option in by_key(options.values(), known).items():
            choices = known[key]
            if isinstance(choices, tuple):
                one_of(tree.name_at(str(_value(option)), given(option).at), choices, key)
            else:
                count(given(option), f"`{key}`", least=0 if key == "iterations" else 1)
    return factory, {option.key: _value(option) for option in options.values()}


def _refuse_body(declaration: Codec, option: str) -> None:
    """Refuse any entry but a width, in a declaration that this option defines whole."""
    for entry in declaration.entries:
        if not isinstance(entry, tree.Width):
            raise CompileError(
                f"`{option}` defines all of `{declaration.name}`, so this would be ignored",
                entry.at,
                "remove one or the other",
            )


def _value(option: tree.Option) -> object:
    """An option's value as Python data. A bare flag is True."""
    return True if option.value is None else plain_value(option.value)


def _widths(
    declaration: Codec, instance: SignatureInstance, sorts: dict[str, Sort], *, required: bool
) -> dict[str, int]:
    """Each sort's vector length: from a `dim` line here, or else from the signature.

    If `required`, every sort but an index sort must have one.
    """
    written: dict[str, int] = {}
    for entry in declaration.entries:
        if isinstance(entry, tree.Width):
            named = _substituted(entry.sort, instance)
            look_up(sorts, named, "sort")
            add_once(written, named, count(entry.width, "a width"), "width of")
    widths = {name: sort.dim for name, sort in sorts.items() if sort.dim} | written
    for name, sort in sorts.items():
        needs_none = sort.kind == "index" and name in instance.signature.sorts
        if name not in widths and not needs_none and required:
            raise CompileError(
                f"`{declaration.name}` has no width for `{name}`",
                declaration.at,
                f"add `dim {name} = 64` to it, or give the sort a dim in the signature",
            )
    return widths


def _substituted(name: tree.Name, instance: SignatureInstance) -> tree.Name:
    """A sort's name in the instance: in `Stack(Colour)`, the parameter `Elem` is `Colour`."""
    return tree.name_at(instance.substitution.get(name, name), name.at)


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
    if rule.mode == "attention" and (operation.variables or arguments[-1:] != (operation.result,)):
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
    sort = look_up(sorts, _substituted(rule.sort, instance), "sort").name
    annotation = None
    if rule.annotation_sort:
        annotation = look_up(sorts, _substituted(rule.annotation_sort, instance), "sort").name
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
            pools = {f"{pool}_pool": pool for pool in POOLS}
            if isinstance(body, tree.Variable) and body.name in pools.keys() - bodies.declared:
                encoder.pool = pools[body.name]
            else:
                bodies.check(body, ["embeds"])
                encoder.readout = entry
        case tree.GraphRule(stage):
            if stage == "message":
                kind = one_of(entry.kind, signature.edge_kinds, "edge kind")
                # A message's parameters are the sender, the receiver and perhaps a payload.
                if len(entry.parameters) > 2 and not signature.edge_kinds[kind].dim:
                    cause, hint = f"`{kind}` has no payload", "give the edge kind a dim"
                    raise CompileError(cause, entry.parameters[2].at, hint)
            else:
                kind = one_of(entry.kind, signature.vertex_kinds, "vertex kind")
            if (stage, kind) in encoder.graph_rules:
                raise CompileError(f"repeated `{stage}` for `{kind}`", entry.at)
            bodies.check(entry.body, distinct(entry.parameters, "argument"))
            encoder.graph_rules[stage, kind] = entry
