"""QVR's structural compression layer: clingo checks the terms, and torch computes their codes.

QVR is a language for declaring typed trees and networks over them. A *signature* says which trees,
or *terms*, are well formed. An encoder gives a term's vector, its *code*, and a decoder undoes
that.

>>> nat = resolve("signature Nat { sorts { N : object } constructors { Z : -> N, S : N -> N } }")
>>> one, odd = parse_term("S(Z)"), parse_term("S(Z, Z)")
>>> [error and error.rule for error in nat.signatures["Nat"].checker.errors([one, odd])]
[None, 'wrong_arity']

Read terms.py and signature.py; then syntax/ and resolver/, from text to declarations; checking/ and
constraints.py, where clingo judges; and nn/, which alone needs torch and loads on first use.
"""

from __future__ import annotations

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from logic.errors import KanlogError
from qvr_bridge.checking.checker import Signature
from qvr_bridge.errors import CompileError, IllFormedError, ParseError
from qvr_bridge.resolver import read_declarations, resolve
from qvr_bridge.term_text import parse_term, read_terms
from qvr_bridge.terms import Term, bound_var, make_term

__all__ = [
    "CompileError",
    "IllFormedError",
    "ParseError",
    "Signature",
    "Term",
    "bound_var",
    "make_term",
    "parse_term",
    "read_declarations",
    "read_terms",
    "resolve",
]

#: Names of nn/ that `__getattr__` serves from here, so that torch loads only if one is used.
_NEURAL_NAMES = (
    *("load", "loads", "Context", "register_factory", "ar_decoder", "tree_decoder"),
    *("seq_signature", "tree_signature", "graph_signature", "list_to_term", "term_to_list"),
    *("rnn_encoder", "transformer_encoder", "bow_encoder", "tree_lstm_encoder", "gnn_encoder"),
    *("Model", "Encoder", "Decoder", "Deduction", "Chart", "BodyError", "UninhabitedError"),
    *("save_checkpoint", "load_checkpoint", "NoTermWarning", "GraphArrays", "SemanticParser"),
)


class MissingExtraError(KanlogError, ImportError):
    """A package that only the `neural` extra installs is needed."""


def neural() -> ModuleType:
    """`qvr_bridge.nn`, or an error that says how to install what it needs."""
    if missing := [name for name in ("torch", "numpy", "safetensors") if not find_spec(name)]:
        raise MissingExtraError(
            f"encoders, decoders and losses need {', '.join(missing)}",
            hint="install the neural extra: in the checkout, run pip install '.[neural]'",
        )
    return import_module("qvr_bridge.nn")


def __getattr__(name: str) -> Any:
    if name in _NEURAL_NAMES:
        return getattr(neural(), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
