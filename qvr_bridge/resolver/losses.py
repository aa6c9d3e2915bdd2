"""Loss declarations, and the sites that they attach to.

In `loss L [weight=0.5, on=encoder(E)]`, the *site* is `encoder(E)`: the loss is computed whenever E
runs. A loss without `on` is global. The syntax tree has a site as a call, which is checked here
against the file's declarations. The loss's expression is checked in bodies.py.
"""

from __future__ import annotations

from collections.abc import Collection
from typing import cast

from qvr_bridge.errors import CompileError
from qvr_bridge.resolver.declarations import Declarations, LossSpec
from qvr_bridge.resolver.entries import by_key, given, look_up, name_in, one_of
from qvr_bridge.syntax import tree

SITES = "program(P), deduction(G), encoder(E), decoder(D), rule(R, G) or chart(G)"


def resolve_loss(declaration: tree.LossDeclaration, module: Declarations) -> LossSpec:
    options = by_key(declaration.options, ("weight", "on", "global"))  # refuses any other key
    weight = (
        given(options["weight"]) if "weight" in options else tree.Constant(1, at=declaration.at)
    )
    loss = LossSpec(str(declaration.name), declaration.at, declaration.body, weight)
    if "global" in options and ("on" in options or options["global"].value is not None):
        raise CompileError("`global` stands alone, in place of `on`", options["global"].at)
    if "on" in options:
        _attach(loss, given(options["on"]), module)
    return loss


def _attach(loss: LossSpec, site: tree.Expression, module: Declarations) -> None:
    """Record on the loss the kind of its site and its target, which must be declared."""
    targets: dict[str, Collection[str]] = {
        "program": module.programs,
        "deduction": module.deductions,
        "chart": module.deductions,  # a chart is what a deduction computes
        "encoder": module.encoders,
        "decoder": module.decoders,
    }
    match site:
        case tree.Variable("global"):
            return
        case tree.Call("rule", (rule, within)):
            # These helpers raise a `CompileError`; the strings are nouns for its message.
            deduction = look_up(module.deductions, name_in(within, "a deduction"), "deduction")
            loss.rule_deduction = deduction.name
            loss.target = one_of(name_in(rule, "a rule"), deduction.rules, "rule")
        case tree.Call(kind, (target,)) if kind in targets:
            noun = "deduction" if kind == "chart" else kind
            loss.target = one_of(name_in(target, f"the {noun}"), targets[kind], noun)
        case _:
            raise CompileError("unknown site", site.at, f"a loss is on {SITES}")
    loss.attachment_kind = cast("tree.SiteKind", str(site.function))
