"""Substituting sorts of other signatures for a signature's parameters.

A signature lists *sorts* (types) and the *operations* that build their terms.
`signature Stack(Elem)` is *generic*: `Elem` is a placeholder sort. The use `Stack(Colour)` looks
`Colour` up in the *concrete* signatures, those with no parameters. It replaces `Elem` throughout,
and brings with it all the sorts and operations that its terms are made of.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar

from qvr_bridge.checking.checker import Signature
from qvr_bridge.errors import CompileError
from qvr_bridge.resolver.entries import unknown
from qvr_bridge.signature import Operation, Sort
from qvr_bridge.syntax import tree

T = TypeVar("T")


class SignatureInstance(NamedTuple):
    """A signature, and the sort that took the place of each parameter."""

    signature: Signature
    substitution: Mapping[str, str]


class _SortWithParts(NamedTuple):
    """A sort with all that its terms are made of."""

    sorts: dict[str, Sort]
    operations: dict[str, Operation]


def instantiate(
    generic: Signature,
    source: tree.SignatureDeclaration,
    use: tree.SignatureUse,
    concrete: list[Signature],
) -> SignatureInstance:
    """Fill the parameters with sorts of the concrete signatures, which bring their operations."""
    if len(use.arguments) != len(source.parameters):
        wanted = f"the sorts ({', '.join(source.parameters)})" if source.parameters else "no sorts"
        raise CompileError(f"`{use.name}` takes {wanted}, and got {len(use.arguments)}", use.at)
    if not use.arguments:
        return SignatureInstance(generic, {})

    # The names under the generic signature's own `sorts`. A parameter there has a stated kind.
    listed = {entry.name for entry in source.entries if isinstance(entry, tree.SortEntry)}
    # Each parameter with the sort that replaces it.
    pairs = [
        (str(parameter), name)
        for parameter, name in zip(source.parameters, use.arguments, strict=True)
        # A placeholder under `sorts` may stand for itself.
        if name != parameter or name not in listed or any(name in s.sorts for s in concrete)
    ]
    substitution = {parameter: str(name) for parameter, name in pairs}
    sorts = {name: sort for name, sort in generic.sorts.items() if name not in substitution}
    operations = {name: _renamed(op, substitution) for name, op in generic.operations.items()}
    for parameter, name in pairs:
        argument = _find(name, concrete)
        placeholder, kind = generic.sorts[parameter], argument.sorts[name].kind
        # An unlisted parameter takes any kind, unless some operation gives it as a result.
        if kind != placeholder.kind and (parameter in listed or placeholder.kind == "object"):
            raise CompileError(
                f"`{parameter}` stands for a sort of the kind {placeholder.kind}, "
                f"and `{name}` is of the kind {kind}",
                name.at,
            )
        _merge(sorts, argument.sorts, name, "sort")
        _merge(operations, argument.operations, name, "operation")
    for parameter, sort in substitution.items():  # a sort with no width takes its placeholder's
        sorts[sort] = replace(sorts[sort], dim=sorts[sort].dim or generic.sorts[parameter].dim)

    # The generic signature's sorts stay first, so the principal sort keeps its place.
    order = [substitution.get(name, name) for name in generic.sorts]
    signature = replace(
        generic,
        name=f"{generic.name}({', '.join(use.arguments)})",
        sorts={name: sorts[name] for name in (*order, *sorts)},
        # Constructors before binders, which are the operations that have variables.
        operations=dict(sorted(operations.items(), key=lambda item: bool(item[1].variables))),
    )
    return SignatureInstance(signature, substitution)


def _renamed(operation: Operation, names: Mapping[str, str]) -> Operation:
    return replace(
        operation,
        arguments=tuple(names.get(sort, sort) for sort in operation.arguments),
        result=names.get(operation.result, operation.result),
        variables=tuple(replace(v, sort=names.get(v.sort, v.sort)) for v in operation.variables),
    )


def _find(name: tree.Name, concrete: list[Signature]) -> _SortWithParts:
    """The sort of this name, on which all the signatures that declare it must agree."""
    homes = [signature for signature in concrete if name in signature.sorts]
    if not homes:
        raise unknown(name, "sort", [sort for signature in concrete for sort in signature.sorts])
    first, *others = (_closure(signature, name) for signature in homes)
    if any(other != first for other in others):
        names = " and ".join(signature.name for signature in homes)
        raise CompileError(f"`{name}` is ambiguous: {names} declare it differently", name.at)
    return first


def _closure(signature: Signature, root: str) -> _SortWithParts:
    """A sort, the operations that give it, the sorts that those use, and so on."""
    needed, pending = set(), [root]
    while pending:
        if (sort := pending.pop()) not in needed:
            needed.add(sort)
            for operation in signature.productions(sort):
                pending += (*operation.arguments, *(v.sort for v in operation.variables))
    return _SortWithParts(
        {name: sort for name, sort in signature.sorts.items() if name in needed},
        {name: op for name, op in signature.operations.items() if op.result in needed},
    )


def _merge(own: dict[str, T], brought: dict[str, T], argument: tree.Name, noun: str) -> None:
    """Add the sorts or operations that an argument brings, unless a name means something else."""
    for name, value in brought.items():
        if own.setdefault(name, value) != value:
            raise CompileError(
                f"`{argument}` brings the {noun} `{name}`, and the signature has another",
                argument.at,
                "rename one of them",
            )
