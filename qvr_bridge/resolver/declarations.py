"""The declarations of a .qvr file, once every name in them is resolved and checked."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from qvr_bridge.checking.checker import Signature
from qvr_bridge.errors import Location
from qvr_bridge.syntax import tree


@dataclass
class EncoderSpec:
    """An encoder. What has no rule here takes its default.

    `widths` has every object sort, data sort and vertex kind, except that an encoder with a
    `factory` has only those that declare one. `options` are the factory's.
    """

    name: str
    at: Location
    signature: Signature
    widths: dict[str, int]
    factory: tree.Name | None = None
    options: dict[tree.Name, object] = field(default_factory=dict)
    rules: dict[str, tree.OperationRule] = field(default_factory=dict)
    # By the variable's sort and the annotation's sort, which is None for no annotation.
    var_inits: dict[tuple[str, str | None], tree.VarInitRule] = field(default_factory=dict)
    iterations: int | None = None
    aggregate: str | None = None
    # By stage ("init", "message" or "update") and kind.
    graph_rules: dict[tuple[str, str], tree.GraphRule] = field(default_factory=dict)
    readout: tree.Readout | None = None
    pool: str | None = None  # in place of a readout that only names one, such as `mean_pool`


class HeadTarget(NamedTuple):
    """What a written head is for: one sort, one operation, or else all that have no head."""

    kind: str  # such as "structure"
    sort: str | None = None
    operation: str | None = None


@dataclass
class DecoderSpec:
    """A decoder. `heads` are the written ones, and `memory` is the width of a source's vectors.

    `widths` has every object and data sort, except that a decoder that `inverts` an earlier
    encoder has only those that declare one.
    """

    name: str
    at: Location
    signature: Signature
    widths: dict[str, int]
    depth: int
    inverts: tree.Name | None = None
    memory: int | None = None
    heads: dict[HeadTarget, tree.Head] = field(default_factory=dict)


@dataclass
class LossSpec:
    """A loss. At a rule site `target` is the rule, and `rule_deduction` its deduction."""

    name: str
    at: Location
    body: tree.Expression
    weight: tree.Expression
    attachment_kind: tree.SiteKind = "global"
    target: str | None = None
    rule_deduction: str | None = None


@dataclass
class DeductionSpec:
    """A deduction. `signature` and `encoder` name earlier declarations."""

    name: str
    at: Location
    atoms: tuple[str, ...]
    rules: dict[str, tree.DeductionRule]
    lexicon: tuple[tree.LexiconEntry, ...]
    semiring: str = "LogProb"
    start: str | None = None
    signature: str | None = None
    encoder: str | None = None
    depth: int | None = None
    tolerance: float = 0.0
    max_iterations: int = 100_000


@dataclass
class Declarations:
    """A whole file. A signature with parameters is listed with placeholders in their places."""

    text: str
    file: str | None = None
    signatures: dict[str, Signature] = field(default_factory=dict)
    encoders: dict[str, EncoderSpec] = field(default_factory=dict)
    decoders: dict[str, DecoderSpec] = field(default_factory=dict)
    deductions: dict[str, DeductionSpec] = field(default_factory=dict)
    objects: dict[str, tree.ObjectDeclaration] = field(default_factory=dict)
    programs: dict[str, tree.ProgramDeclaration] = field(default_factory=dict)
    losses: dict[str, LossSpec] = field(default_factory=dict)
    exports: list[str] = field(default_factory=list)
