"""Checking that every name in a body means something.

A *body* is an expression in a .qvr file, such as the right side of `op Plus(a, b) |-> a + b`. It
may use its local names, the built-in functions, and the declarations above it. Nothing is evaluated
here: the first name that is none of those raises a `CompileError`.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable

from qvr_bridge.errors import CompileError
from qvr_bridge.resolver.entries import by_key, distinct, given, unknown
from qvr_bridge.syntax import tree

#: The functions that a body may call. `nn/bodies` implements them.
BUILTINS = frozenset(
    """
    relu relu6 selu gelu silu swish mish tanh tanhshrink sigmoid logsigmoid softsign hardsigmoid
    hardswish glu leaky_relu elu celu softplus hardtanh hardshrink softshrink rrelu prelu threshold

    exp expm1 log log1p log2 log10 sqrt rsqrt square abs neg sign reciprocal floor ceil round trunc
    erf erfc erfinv lgamma digamma pow clamp sin cos tan asin acos atan sinh cosh asinh acosh atanh

    sum mean prod var std min max amin amax argmin argmax logsumexp norm
    softmax log_softmax softmin normalize layer_norm rms_norm cumsum cumprod cummax cummin flip sort

    dropout alpha_dropout real int weight weight_value length map filter fold logsumexp_over parse
    cross_entropy bce_with_logits concat stack dot linear mlp gru param embed
    """.split()  # noqa: SIM905
)

UNSUPPORTED_BUILTINS = ("compose", "subst", "cholesky_quad_form")  # of QVR's other layers


class BodyChecker:
    """Checks the bodies of one file, from the top down.

    `declared` has the names that any body may use so far, and the caller adds each declaration's.
    `everything` has all that the file declares, to tell a name used too early from an unknown one.
    """

    def __init__(self, names: Iterable[str], everything: Collection[str]) -> None:
        self.declared = {*BUILTINS, *names}
        self.everything = everything

    def check(self, body: tree.Node, local: Iterable[str], *, open_ended: bool = False) -> None:
        """Check a body that sees the `local` names.

        In an open-ended body only the functions are checked, as any variable may come from the
        caller.
        """
        local = frozenset(local)
        match body:
            case tree.Lambda(parameter):
                local |= {parameter}
            case tree.Call(function):
                self._require(function, local, "function")
            case tree.Variable(name) if not open_ended:
                self._require(name, local, "name")
        for child in body.children():
            self.check(child, local, open_ended=open_ended)

    def check_loss(self, loss: tree.LossDeclaration) -> None:
        """A loss and its weight are open-ended: their variables get values during training."""
        weights = [given(option) for option in loss.options if option.key == "weight"]
        for body in (*weights, loss.body):
            self.check(body, (), open_ended=True)

    def check_program(self, program: tree.ProgramDeclaration) -> None:
        """Each step sees the inputs, or `input` if none is listed, and the steps before it."""
        distinct([*program.inputs, *(step.name for step in program.steps)], "variable")
        local: set[str] = set(program.inputs) or {"input"}
        for step in program.steps:
            if isinstance(step, tree.Draw):
                by_key(step.arguments, None)  # refuses a repeated keyword; None allows any key
            self.check(step, local)
            local.add(step.name)
        self.check(program.result, local)

    def _require(self, name: tree.Name, local: frozenset[str], noun: str) -> None:
        """Raise unless the name is in scope. `noun` is "function" for a call, and else "name"."""
        if name in local or name in self.declared:
            return
        if noun == "function" and name in UNSUPPORTED_BUILTINS:
            raise CompileError(f"the function `{name}` is not supported", name.at)
        if name in self.everything:
            raise CompileError(
                f"`{name}` cannot be used here",
                name.at,
                "a body may use the encoders, decoders, deductions and programs declared above it",
            )
        raise unknown(name, noun, sorted(local if noun == "name" else self.declared))
