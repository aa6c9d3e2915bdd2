"""Checking a deduction declaration, and making its spec.

A *deduction* is a weighted chart parser. Its *lexicon* gives words their categories, and each rule
derives a conclusion from premises, as in `rule apply : X/Y, Y |- X`. All of those are *patterns*. A
bare name in a pattern is a constant if it is listed under `atoms`, and else a variable. In the
pattern `span(I, J, S)`, the *functor* is `span`.

The helpers from entries.py raise a `CompileError`, and their strings are the nouns for its message.
"""

from __future__ import annotations

from collections.abc import Iterator

from qvr_bridge.errors import CompileError
from qvr_bridge.resolver.declarations import Declarations, DeductionSpec
from qvr_bridge.resolver.entries import (
    add_once,
    by_key,
    count,
    distinct,
    given,
    name_in,
    one_of,
    plain_value,
)
from qvr_bridge.syntax import tree

SEMIRINGS = ("LogProb", "Viterbi", "Boolean", "Counting")
OPTIONS = ("semiring", "start", "signature", "encoder", "depth", "tolerance", "max_iterations")
UNSUPPORTED_OPTIONS = ("axioms", "binders", "bounded", "parent")


def resolve_deduction(
    declaration: tree.DeductionDeclaration, module: Declarations
) -> DeductionSpec:
    """The spec of a deduction. `module` has the declarations above it."""
    entries = declaration.entries
    listed = [
        name for entry in entries if isinstance(entry, tree.AtomsEntry) for name in entry.names
    ]
    atoms = tuple(distinct(listed, "atom"))
    rules: dict[str, tree.DeductionRule] = {}
    lexicon: list[tree.LexiconEntry] = []
    for entry in entries:
        if isinstance(entry, tree.DeductionRule):
            add_once(rules, entry.name, entry, "rule")
            _check_rule(entry, atoms)
            _check_flags(entry.options)
        elif isinstance(entry, tree.LexiconEntry):
            lexicon.append(entry)
            for name in _names(entry.category):
                one_of(name, atoms, "atom")
            _check_flags(entry.options)
    deduction = DeductionSpec(str(declaration.name), declaration.at, atoms, rules, tuple(lexicon))
    for key, option in _supported(declaration.options, OPTIONS).items():
        _set_option(deduction, key, given(option), module)
    return deduction


def _check_flags(options: tuple[tree.Option, ...]) -> None:
    """A rule or a lexicon entry may be marked `learnable`, and nothing else."""
    for flag in _supported(options, ("learnable",)).values():
        if flag.value is not None:
            raise CompileError(f"`{flag.key}` takes no value", flag.at)


def _supported(options: tuple[tree.Option, ...], keys: tuple[str, ...]) -> dict[str, tree.Option]:
    """The options by key, if all are among these keys."""
    for option in options:
        if option.key in UNSUPPORTED_OPTIONS:
            raise CompileError(f"the option `{option.key}` is not supported", option.at)
    return by_key(options, keys)


def _set_option(
    deduction: DeductionSpec, key: str, value: tree.Expression, module: Declarations
) -> None:
    """Check the value of one of the `OPTIONS`, and record it."""
    match key:
        case "semiring":
            deduction.semiring = one_of(name_in(value, "a semiring"), SEMIRINGS, key)
        case "start":
            start = name_in(value, "a category")
            if deduction.lexicon:  # without one, the input may bring any item
                one_of(start, _heads(deduction), "category")
            deduction.start = str(start)
        case "signature":
            deduction.signature = one_of(name_in(value, "a signature"), module.signatures, key)
        case "encoder":
            deduction.encoder = one_of(name_in(value, "an encoder"), module.encoders, key)
        case "depth":
            deduction.depth = count(value, "`depth`", least=0)
        case "tolerance":
            number = plain_value(value)
            if not isinstance(number, int | float) or not 0 <= number < 1e300:
                raise CompileError("`tolerance` must be a number, at least 0", value.at)
            deduction.tolerance = float(number)
        case "max_iterations":
            deduction.max_iterations = count(value, "`max_iterations`")


def _check_rule(rule: tree.DeductionRule, atoms: tuple[str, ...]) -> None:
    """Refuse a conclusion with a variable that no premise binds."""
    bound = {*atoms, *(name for premise in rule.premises for name in _names(premise))}
    for name in _names(rule.conclusion):
        if name not in bound:
            raise CompileError(
                f"the variable `{name}` occurs in no premise",
                name.at,
                "if it is a constant, list it under `atoms`",
            )


def _heads(deduction: DeductionSpec) -> list[str]:
    """The atoms, and the functors that head a category or a conclusion."""
    patterns = [entry.category for entry in deduction.lexicon]
    patterns += [rule.conclusion for rule in deduction.rules.values()]
    functors = (
        pattern.functor for pattern in patterns if isinstance(pattern, tree.CompoundPattern)
    )
    return list(dict.fromkeys([*deduction.atoms, *functors]))


def _names(pattern: tree.Node) -> Iterator[tree.Name]:
    """The atoms and variables in a pattern, but not its functors."""
    if isinstance(pattern, tree.Variable):
        yield pattern.name
    elif isinstance(pattern, tree.AnyAtom):
        yield from pattern.names
    for child in pattern.children():
        yield from _names(child)
