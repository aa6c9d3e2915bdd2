"""Resolving the names of a .qvr file and checking its declarations, without torch.

One pass goes down the parsed file, so a name must be declared above its use. A *signature* says
which trees are well formed; encoders and decoders map those to vectors and back. A *body* is an
expression that a declaration computes. The *callables* are the declarations that a body may call:
encoders, decoders, deductions and programs. `add_once` refuses a repeated name and `look_up` an
unknown one; their last argument is the noun for the message.

>>> text = "signature S { sorts { T : object dim 8 } constructors { Z : -> T } } encoder E over S"
>>> resolve(text).encoders["E"].widths
{'T': 8}

Read declarations.py, which is the result, and this file; then one file for each kind of
declaration: signatures.py with parameters.py, encoders.py and decoders.py with widths.py, losses.py
and deductions.py.
"""

from __future__ import annotations

from collections.abc import Iterable

from logic.files import StrPath, read_text
from logic.gc_pause import collector_paused
from qvr_bridge.errors import CompileError
from qvr_bridge.resolver.bodies import BodyChecker
from qvr_bridge.resolver.declarations import Declarations
from qvr_bridge.resolver.decoders import resolve_decoder
from qvr_bridge.resolver.deductions import resolve_deduction
from qvr_bridge.resolver.encoders import resolve_encoder
from qvr_bridge.resolver.entries import add_once, look_up
from qvr_bridge.resolver.losses import resolve_loss
from qvr_bridge.resolver.signatures import DeclaredSignatures
from qvr_bridge.syntax import tree
from qvr_bridge.syntax.parser import parse

__all__ = ["read_declarations", "resolve"]


def read_declarations(path: StrPath) -> Declarations:
    """The declarations of a .qvr file."""
    return resolve(read_text(path), str(path))


@collector_paused()
def resolve(text: str, file: str | None = None, *, names: Iterable[str] = ()) -> Declarations:
    """The declarations of a source text, or a `ParseError` or `CompileError`.

    `names` are what the caller adds to the names that bodies may use.
    """
    declarations = parse(text, file)
    module = Declarations(text, file)
    signatures = DeclaredSignatures(module.signatures)  # `declare` fills that dictionary
    bodies = BodyChecker(names, everything={declaration.name for declaration in declarations})
    callables: dict[str, tree.Declaration] = {}
    losses: dict[str, tree.LossDeclaration] = {}
    for declaration in declarations:
        name = str(declaration.name)
        match declaration:
            case tree.SignatureDeclaration():
                signatures.declare(declaration)
            case tree.ObjectDeclaration():
                add_once(module.objects, declaration.name, declaration, "object")
                if 0 in declaration.sizes:
                    raise CompileError("an object's sizes must be at least 1", declaration.at)
            case tree.LossDeclaration():
                add_once(losses, declaration.name, declaration, "loss")
                bodies.check_loss(declaration)
            case tree.Export():
                look_up(callables, declaration.name, "declaration")
                module.exports.append(name)
            case _:
                add_once(callables, declaration.name, declaration, "name")
                _resolve_callable(declaration, module, signatures, bodies)
                bodies.declared.add(name)
    # A loss may come before its target.
    module.losses = {name: resolve_loss(loss, module) for name, loss in losses.items()}
    return module


def _resolve_callable(
    declaration: tree.Declaration,
    module: Declarations,
    signatures: DeclaredSignatures,
    bodies: BodyChecker,
) -> None:
    """Check an encoder, decoder, deduction or program, and add it to the module."""
    name = str(declaration.name)
    match declaration:
        case tree.EncoderDeclaration():
            module.encoders[name] = resolve_encoder(declaration, signatures, bodies)
        case tree.DecoderDeclaration():
            module.decoders[name] = resolve_decoder(
                declaration, signatures, bodies, module.encoders
            )
        case tree.DeductionDeclaration():
            module.deductions[name] = resolve_deduction(declaration, module)
        case tree.ProgramDeclaration():
            for space in declaration.domain + declaration.codomain:
                look_up(module.objects, space, "object")
            bodies.check_program(declaration)
            module.programs[name] = declaration
