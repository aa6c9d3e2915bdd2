"""Checking a decoder's declaration against its signature, and making its spec.

A *signature* lists *sorts* (types) and the *operations* that build trees, or *terms*, of them.
Object sorts hold terms, data sorts words, and index sorts integers that point at bound variables.

A *decoder* grows a term top down from a vector, by *heads*: `structure` chooses an operation,
`primitive` a word and `binder_select` a variable, and `factor` gives the arguments' vectors. A line
such as `structure[Expr](h) |-> ...` replaces the default head, here for the sort Expr alone. With
`[inverts=E]` a decoder only undoes the encoder E, and with `[memory=N]` it attends to a source.

`signatures.use` gives an *instance*: the signature with its parameters filled, as in
`Stack(Colour)`. The helpers from entries.py raise a `CompileError`, and their strings are the nouns
for its message. `bodies.check(body, names)` raises if an expression uses a name that it lacks.
"""

from __future__ import annotations

from qvr_bridge.checking.checker import Signature
from qvr_bridge.errors import CompileError, Location
from qvr_bridge.resolver.bodies import BodyChecker
from qvr_bridge.resolver.declarations import DecoderSpec, EncoderSpec, HeadTarget
from qvr_bridge.resolver.entries import (
    by_key,
    count,
    given,
    look_up,
    name_in,
    unknown,
)
from qvr_bridge.resolver.parameters import SignatureInstance
from qvr_bridge.resolver.signatures import DeclaredSignatures
from qvr_bridge.resolver.widths import allow_only_widths, sort_widths
from qvr_bridge.syntax import tree

DEFAULT_DEPTH = 8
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


def resolve_decoder(
    declaration: tree.DecoderDeclaration,
    signatures: DeclaredSignatures,
    bodies: BodyChecker,
    encoders: dict[str, EncoderSpec],
) -> DecoderSpec:
    instance = signatures.use(declaration.signature)
    signature = instance.signature
    _check_has_terms(signature, declaration.signature.at)
    options = by_key(declaration.options, ("depth", "inverts", "memory"))
    depth = DEFAULT_DEPTH
    if "depth" in options:
        depth = count(given(options["depth"]), "the depth", least=0)
    inverts = name_in(given(options["inverts"]), "an encoder") if "inverts" in options else None
    if inverts:
        if look_up(encoders, inverts, "encoder").signature is not signature:
            raise CompileError(f"`{inverts}` is not over `{signature.name}`", inverts.at)
        allow_only_widths(declaration, f"inverts={inverts}")
    widths = sort_widths(declaration, instance, signature.sorts, required=inverts is None)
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


def _check_has_terms(signature: Signature, at: Location) -> None:
    """Refuse a signature in which a decoder could never finish a term."""
    root = signature.principal_sort  # the first object sort
    if root is None:
        raise CompileError(f"`{signature.name}` has no object sort to decode", at)
    # Only a sort that has some finite term has a least depth.
    if root not in signature.checker.least_depths().sorts:
        hint = "it needs a constructor that ends the recursion"
        raise CompileError(f"the sort `{root}` has no terms to decode", at, hint)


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
    name = instance.sort_name(head.target)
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
