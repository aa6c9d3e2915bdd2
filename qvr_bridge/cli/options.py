"""The options by which check, enumerate and repl say which terms they mean.

A *term* is a tree, and a *signature* of the .qvr file gives its types, or *sorts*. The options
choose the signature, the sort of a whole term, the sorts of its free variables, and any rule files
that constrain it further, with limits on the solver that runs those.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import click

from logic.console.options import POSITIVE
from logic.errors import KanlogError, did_you_mean
from logic.solver.worker import Limits
from qvr_bridge.checking.checker import Signature
from qvr_bridge.resolver import read_declarations
from qvr_bridge.resolver.declarations import Declarations
from qvr_bridge.resolver.encoders import FACTORY_OPTIONS
from qvr_bridge.resolver.entries import one_of

_OPTIONS = [
    click.option("--signature", metavar="NAME", help="Which signature, if the file has several."),
    click.option(
        "--sort", metavar="SORT", help="The terms' sort.  [default: the first object sort]"
    ),
    click.option(
        "--context",
        metavar="SORT,...",
        default="",
        help="The sorts of the free variables. The last is index 0.",
    ),
]
_RULE_OPTIONS = [
    click.option(
        "--rules",
        metavar="FILE.lp",
        multiple=True,
        help="Your own constraints: rules that derive violation(Node, Name).",
    ),
    click.option(
        "--time-limit",
        metavar="SECONDS",
        type=POSITIVE,
        default=Limits().seconds,
        show_default=True,
        help="For each step of a search, or of your rules.",
    ),
    click.option(
        "--memory-limit",
        metavar="MB",
        type=POSITIVE,
        default=Limits().megabytes,
        show_default=True,
        help="Likewise.",
    ),
]


def term_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add all the options above to a command. They go on last first, as decorators do."""
    command = rule_options(command)
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def rule_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add --rules and its limits to a command."""
    for option in reversed(_RULE_OPTIONS):
        command = option(command)
    return command


class TermOptions(NamedTuple):
    """A .qvr file with the values of `term_options`."""

    declarations: Declarations
    signature_name: str | None
    sort: str | None
    context: list[str]  # the sorts of the free variables, outermost first
    rules: tuple[str, ...]  # paths
    limits: Limits

    @classmethod
    def read(cls, path: str, options: dict[str, Any]) -> TermOptions:
        declarations = read_declarations(path)
        for encoder in declarations.encoders.values():
            if encoder.factory:  # it must be a shipped one: only Python can register another
                one_of(encoder.factory, FACTORY_OPTIONS, "factory")
        return cls(
            declarations,
            options["signature"],
            options["sort"],
            options["context"].replace(",", " ").split(),
            options["rules"],
            Limits(options["time_limit"], options["memory_limit"]),
        )

    def signature(self) -> Signature:
        """The signature that --signature names, or else the only one that could be meant."""
        module = self.declarations
        # The signatures that networks are over. They include instances, such as `Stack(Colour)`.
        used = {encoder.signature.name: encoder.signature for encoder in module.encoders.values()}
        used |= {decoder.signature.name: decoder.signature for decoder in module.decoders.values()}
        everything = module.signatures | used
        if self.signature_name is not None:
            # Space it as an instance's name is spaced: `Pair(A, B)`.
            name = self.signature_name.replace(" ", "").replace(",", ", ")
            if name not in everything:
                hint = did_you_mean(name, everything) or f"there are {', '.join(everything)}"
                raise KanlogError(f"no signature is called {name}", file=module.file, hint=hint)
            return everything[name]
        all_sorts = [sort for signature in everything.values() for sort in signature.sorts]
        if len(everything) > 1 and self.sort and self.sort not in all_sorts:
            raise KanlogError(
                f"no signature has the sort {self.sort}",
                file=module.file,
                hint=did_you_mean(self.sort, all_sorts),
            )
        # Prefer a used one. It fits if it has the --sort, or by default any sort of terms.
        for group in (used, everything):
            fitting = [
                signature
                for signature in group.values()
                if (self.sort or signature.principal_sort) in signature.sorts
            ]
            if len(fitting) == 1:
                return fitting[0]
        if len(everything) == 1:  # its checker will say why it does not fit
            return next(iter(everything.values()))
        if not everything:
            raise KanlogError("the file has no signature", file=module.file)
        raise KanlogError(
            "the file has several signatures",
            file=module.file,
            hint=f"choose one with --signature: {', '.join(everything)}",
        )
