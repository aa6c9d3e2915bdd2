"""Substituting sorts of other signatures for a signature's parameters.

A signature lists *sorts* (types) and the *operations* that build their terms.
`signature Stack(Elem)` is *generic*: `Elem` is a placeholder sort. The use `Stack(Colour)` looks
`Colour` up in the *concrete* signatures, those with no parameters. It replaces `Elem` throughout,
and brings with it all the sorts and operations that its terms are made of. So with

    signature Stack(Elem)    Push : Elem, Pile -> Pile
    signature Paint          Mix : Colour, Colour -> Colour

the *instance* `Stack(Colour)` has both `Push : Colour, Pile -> Pile` and `Mix`.

A sort's *kind* says whether it holds terms ("object"), words ("data") or indices. A generic
signature fixes a parameter's kind if it also *lists* that parameter under its `sorts`.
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

    def sort_name(self, written: tree.Name) -> tree.Name:
        """A sort's name here: in `Stack(Colour)`, the parameter `Elem` is `Colour`."""
        return tree.name_at(self.substitution.get(written, written), written.at)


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
    """Fill the parameters with sorts of the concrete signatures, which bring their operations.

    `source` is the declaration of `generic` as parsed, and `use` is such as `Stack(Colour)`.
    """
    if len(use.arguments) != len(source.parameters):
        wanted = f"the sorts ({', '.join(source.parameters)})" if source.parameters else "no sorts"
        raise CompileError(f"`{use.name}` takes {wanted}, and got {len(use.arguments)}", use.at)
    if not use.arguments:
        return SignatureInstance(generic, {})

    listed = {entry.name for entry in source.entries if isinstance(entry, tree.SortEntry)}
    arguments: dict[str, tree.Name] = {}  # the sort that replaces each parameter
    for parameter, argument in zip(map(str, source.parameters), use.arguments, strict=True):
        is_concrete = any(argument in signature.sorts for signature in concrete)
        # `Stack(Elem)` may leave a listed parameter as it is, unless Elem is a sort elsewhere.
        stands_for_itself = argument == parameter and parameter in listed and not is_concrete
        if not stands_for_itself:
            arguments[parameter] = argument
    substitution = {parameter: str(argument) for parameter, argument in arguments.items()}

    # Take the placeholders out, and add what each argument brings.
    sorts = {name: sort for name, sort in generic.sorts.items() if name not in substitution}
    operations = {name: _renamed(op, substitution) for name, op in generic.operations.items()}
    for parameter, argument in arguments.items():
        brought = _find(argument, concrete)
        _check_kind(
            generic.sorts[parameter], parameter in listed, brought.sorts[argument], argument
        )
        _merge(sorts, brought.sorts, argument, "sort")
        _merge(operations, brought.operations, argument, "operation")
    for parameter, sort in substitution.items():  # a sort with no width takes its placeholder's
        sorts[sort] = replace(sorts[sort], dim=sorts[sort].dim or generic.sorts[parameter].dim)

    # The generic signature's sorts stay first, as the first sort is that of whole terms.
    order = [substitution.get(name, name) for name in generic.sorts]
    signature = replace(
        generic,
        name=f"{generic.name}({', '.join(use.arguments)})",
        sorts={name: sorts[name] for name in (*order, *sorts)},
        # Constructors before binders, which are the operations that have variables.
        operations=dict(sorted(operations.items(), key=lambda item: bool(item[1].variables))),
    )
    return SignatureInstance(signature, substitution)


def _check_kind(placeholder: Sort, is_listed: bool, sort: Sort, argument: tree.Name) -> None:
    # An unlisted parameter is an object sort only if some operation gives it as a result.
    kind_is_fixed = is_listed or placeholder.kind == "object"
    if kind_is_fixed and sort.kind != placeholder.kind:
        raise CompileError(
            f"`{placeholder.name}` stands for a sort of the kind {placeholder.kind}, "
            f"and `{argument}` is of the kind {sort.kind}",
            argument.at,
        )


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


def _merge(parts: dict[str, T], brought: dict[str, T], argument: tree.Name, noun: str) -> None:
    """Add the sorts or operations that an argument brings, unless a name means something else."""
    for name, value in brought.items():
        if parts.setdefault(name, value) != value:
            raise CompileError(
                f"`{argument}` brings the {noun} `{name}`, and the signature has another",
                argument.at,
                "rename one of them",
            )
