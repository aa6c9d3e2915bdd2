"""Written bodies: expressions that run for a batch as they would for each of its rows.

A body is an expression in a .qvr file, such as the right side of `op Cons(x, rest) |-> x + rest`.
`Body` owns the layers that it calls, and `_BodyRun` walks its syntax tree. A row is one of the
nodes or examples for which it is run, and a `Frame` says how many there are.

In a run, every tensor has a first axis for the rows, and a `Column` holds a Python value for each
row. `shared` lifts an ordinary value to one for all rows, and `ordinary` takes one row's back. What
cannot be done for all rows at once raises `RowByRow`, and `Body.batch` then starts again with one
row at a time.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from logic.errors import did_you_mean
from qvr_bridge.errors import CompileError, Location
from qvr_bridge.nn.base.layers import Named
from qvr_bridge.nn.base.modules import Placed
from qvr_bridge.nn.bodies import functions
from qvr_bridge.nn.bodies.functions import FUNCTIONS
from qvr_bridge.nn.bodies.learned import KINDS, Layer
from qvr_bridge.nn.bodies.namespace import Namespace, Scriptable, SuppliedParameters, learned_part
from qvr_bridge.nn.bodies.values import (
    BodyValue,
    Column,
    Frame,
    RowByRow,
    describe,
    ordinary,
    shared,
)
from qvr_bridge.syntax import tree

Names = Mapping[str, BodyValue]


class BodyError(CompileError):
    """A written body fails when it runs, or gives a value of the wrong shape."""


def walk(*roots: tree.Node) -> list[tree.Node]:
    """These nodes and all below them."""
    nodes = list(roots)
    for node in nodes:  # grows as it is read
        nodes += node.children()
    return nodes


class Body(Placed):
    """An expression, with the layers that it calls."""

    def __init__(self, expression: tree.Expression, namespace: Namespace) -> None:
        super().__init__()
        self.expression = expression
        self.namespace = namespace
        # What it uses of the namespace becomes its submodules, so that torch trains and saves it.
        self.layers = Named[Layer]()
        self.supplied = Named[nn.Module]()
        self.mentions: set[str] = set()  # the names that it reads or calls, but for built-ins
        for node in walk(expression):
            if isinstance(node, tree.Variable):
                self.mentions.add(node.name)
            elif isinstance(node, tree.Call):
                self._declare(node)
        for name in sorted(self.mentions):
            if (module := learned_part(namespace.supplied.get(name))) is not None:
                self.supplied[name] = module

    def _declare(self, call: tree.Call) -> None:
        """Note a call: of a learned layer (`KINDS`), of a built-in, or of some other name."""
        if call.function in KINDS:
            name, layer = self.namespace.layer(call)
            self.layers[name] = layer
        elif call.function in FUNCTIONS:
            if not functions.takes(call.function, len(call.arguments)):
                cause = f"{call.function} cannot take {len(call.arguments)} arguments"
                raise CompileError(cause, call.at)
        else:
            self.mentions.add(call.function)

    def forward(self, names: Mapping[str, object]) -> Any:
        """The ordinary value of the expression, given ordinary values."""
        lifted = {name: shared(names[name]) for name in self.mentions if name in names}
        run = _BodyRun(self, Frame(1, self.like, self.training))
        return ordinary(run.value(self.expression, lifted), 0)

    def batch(
        self,
        names: Names,
        size: int,
        finish: Callable[[Frame, BodyValue], Tensor],
        doubtful: str | None = None,
    ) -> Tensor:
        """Run for `size` rows. `finish` turns the value into a tensor, or raises ValueError.

        `doubtful` is a name that all rows share, but that was probably meant to have a value for
        each. Spreading its entries across the rows is then an error.
        """
        names = {name: names[name] for name in self.mentions if name in names}
        if size > 1:
            with suppress(RowByRow):
                return self._run(names, Frame(size, self.like, self.training, doubtful), finish)
        results = []
        for row in range(size):
            row_names = {name: shared(ordinary(value, row)) for name, value in names.items()}
            results.append(
                self._run(row_names, Frame(1, self.like, self.training, doubtful), finish)
            )
        return torch.cat(results)

    def _run(
        self, names: Names, frame: Frame, finish: Callable[[Frame, BodyValue], Tensor]
    ) -> Tensor:
        value = _BodyRun(self, frame).value(self.expression, names)
        try:
            return frame.each_row(finish(frame, value))
        except _FAULTS as error:
            raise _located(error, self.expression.at) from None

    def vectors(self, names: Names, size: int, width: int) -> Tensor:
        """A matrix with a row of this width for each row of the batch."""
        return self.batch(names, size, lambda frame, value: of_width(frame, value, width))


def of_width(frame: Frame, value: BodyValue, width: int) -> Tensor:
    """A vector of this width. A number fills one."""
    tensor = frame.tensor(value)
    if tensor.dim() == 1:
        return tensor[:, None].expand(-1, width)
    if tensor.shape[1:] != (width,):
        raise ValueError(f"expected a vector of width {width}, found {describe(tensor)}")
    return tensor


#: What a faulty body can make Python or torch raise. These are reported at its place in the file.
_FAULTS = (ArithmeticError, IndexError, RuntimeError, TypeError, ValueError)


def _located(error: Exception, at: Location) -> BodyError:
    return BodyError(str(error).partition("\n")[0], at)


@dataclass
class _BodyRun:
    """One evaluation of a body, for the rows of one frame."""

    body: Body
    frame: Frame

    def value(self, node: tree.Expression, names: Names) -> BodyValue:
        try:
            return self._value(node, names)
        except _FAULTS as error:
            raise _located(error, node.at) from error

    def _values(self, nodes: Sequence[tree.Expression], names: Names) -> list[BodyValue]:
        return [self.value(node, names) for node in nodes]

    def _value(self, node: tree.Expression, names: Names) -> BodyValue:
        match node:
            case tree.Variable():
                return self._lookup(node.name, names)
            case tree.Constant():
                return node.value
            case tree.Binary():
                left = self.value(node.left, names)
                # `true || x` and `false && x` do not evaluate x.
                if left is True and node.operator == "||":
                    return True
                if left is False and node.operator == "&&":
                    return False
                right = self.value(node.right, names)
                return functions.binary(self.frame, node.operator, left, right)
            case tree.Unary():
                return functions.unary(self.frame, node.operator, self.value(node.operand, names))
            case tree.Call():
                return self._call(node, names)
            case tree.Lambda():
                return _LocalFunction(self, node, names)
            case tree.ListOf():
                return self._values(node.items, names)
            case tree.TupleOf():
                return tuple(self._values(node.items, names))
            case tree.Index():
                target = self.value(node.target, names)
                for place in self._values(node.indices, names):
                    target = functions.index(self.frame, target, place)
                return target
            case tree.MethodCall():
                receiver = self.value(node.receiver, names)
                return self._method(receiver, node.method, self._values(node.arguments, names))

    def _lookup(self, name: tree.Name, names: Names) -> BodyValue:
        """A name's value: a local one, or else one of the file's or of the caller's."""
        namespace = self.body.namespace
        if name in names:
            return names[name]
        if isinstance(parameters := self.body.supplied.get(name), SuppliedParameters):
            return shared(parameters())
        for known in (namespace.declarations, namespace.supplied):
            if name in known:
                return shared(known[name])
        hint = did_you_mean(name, namespace.declarations) or (
            f'pass it: model.step(each={{"{name}": ...}}) with a value for each example,\n'
            f"or model.step({name}=...) with one for all"
        )
        raise BodyError(f"nothing here is called {name}", name.at, hint)

    def _call(self, call: tree.Call, names: Names) -> BodyValue:
        frame, arguments = self.frame, self._values(call.arguments, names)
        if call.function in FUNCTIONS:
            return FUNCTIONS[call.function](frame, *arguments)
        if call.function in KINDS:
            # The arguments are the layer's name, its sizes, and then its inputs.
            layer = self.body.layers[arguments[0]]
            return layer(frame, arguments[1 + len(layer.sizes) :])
        function = self._lookup(call.function, names)
        if isinstance(function, Scriptable):  # such as an encoder, which serves batches itself
            return function.call_in_body(frame, "__call__", arguments)
        if isinstance(function, _LocalFunction):
            for argument in arguments:  # a lambda takes one argument at a time
                function = function(argument)
            return function
        if isinstance(function, nn.Module) and all(isinstance(a, Tensor) for a in arguments):
            return function(*map(frame.each_row, arguments))  # torch's layers take batches
        if not callable(function) and not isinstance(function, Column):
            raise TypeError(f"{call.function} is {describe(function)}, which cannot be called")
        return frame.call(function, arguments)

    def _method(
        self, receiver: BodyValue, method: tree.Name, arguments: list[BodyValue]
    ) -> BodyValue:
        if isinstance(receiver, Column):
            raise RowByRow
        if isinstance(receiver, Scriptable):
            if method in receiver.METHODS:
                return receiver.call_in_body(self.frame, method, arguments)
            # The last word of the class's name, such as "encoder".
            noun = re.findall("[A-Z][a-z]*", type(receiver).__name__)[-1].lower()
            cause = f"this {noun} has no method {method}"
            raise BodyError(cause, method.at, did_you_mean(method, receiver.METHODS))
        if isinstance(receiver, Tensor | list) and method in FUNCTIONS:
            count = 1 + len(arguments)  # `x.f(y)` is `f(x, y)`
            if not functions.takes(method, count):
                raise BodyError(f"{method} cannot take {count} arguments", method.at)
            return FUNCTIONS[method](self.frame, receiver, *arguments)
        raise BodyError(f"{describe(receiver)} has no method {method}", method.at)


@dataclass
class _LocalFunction:
    """The value of `x -> body`, with the names that were in scope where it was written."""

    run: _BodyRun
    function: tree.Lambda
    names: Names

    def __call__(self, argument: BodyValue) -> BodyValue:
        return self.run.value(self.function.body, {**self.names, self.function.parameter: argument})
