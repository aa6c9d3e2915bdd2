"""Joining the files of a collapse, without a clash between their predicates or with kanlog's.

A *collapse* is one or more rule files. A file may derive the *maps* sigma(Address, Class) and
tau(Word, Kind), which say what counts as the same, and compound(Site, Term), a combination of words
that training must have. `link` renames what each file derives. In a file called my.lp:

    as written                         as linked
    sigma(A, arg) :- core(A).          collapse_sigma(A, arg) :- my.lp's core(A).
    compound(S, C) :- …, sigma(A, C).  my.lp's compound(S, C) :- …, sigma(A, C).
                                       compound(S, ("my.lp", C)) :- my.lp's compound(S, C).

"my.lp's" marks a *private* predicate, whose `scope` is the file's name. From collapse_sigma and
collapse_tau, rules/collapse.lp makes the total maps sigma and tau, which the compounds' rules read.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from logic.errors import RuleError
from logic.solver.statement import Predicate, RuleFile, Statement, copy_rule, render
from logic.solver.terms import quote
from logic.theory.collapses.contract import (
    EXPORTS,
    INVOLVES,
    READABLE,
    SIGMA,
    TAU,
    checked_rules,
    derives_compounds,
    tagged_exports,
)

#: Collapses that are too coarse on purpose. Every output marks them.
CONTROLS = frozenset({"role"})


class Collapse(NamedTuple):
    """Linked rules, with the files as they were written."""

    name: str
    statements: tuple[Statement, ...]
    files: tuple[RuleFile, ...]

    @property
    def address_files(self) -> list[RuleFile]:
        """The file that derives sigma, if there is one."""
        return [file for file in self.files if SIGMA in file.defines]

    @property
    def compound_files(self) -> list[RuleFile]:
        return [file for file in self.files if derives_compounds(file)]

    @property
    def control(self) -> bool:
        """Whether one of its files is a control."""
        controls = {f"rules/collapses/{name}.lp" for name in CONTROLS}
        return any(file.name in controls for file in self.files)


def link(name: str, files: Sequence[RuleFile]) -> Collapse:
    """Check parsed files against the contract, and join them."""
    statements = tuple(statement for file in files for statement in _linked_rules(file))
    for map_, what in ((SIGMA, "addresses"), (TAU, "words")):
        owners = [file.name for file in files if map_ in file.derives]
        if len(owners) > 1:
            raise RuleError(
                f"{name} joins two collapses of {what}: {owners[0]} and {owners[1]}",
                hint="x+y takes one file that derives sigma and one that derives tau",
            )
    return Collapse(name, statements, tuple(files))


def tagging_rules(file: RuleFile, names: Mapping[Predicate, Predicate]) -> Iterator[Statement]:
    """The rules that put a file's name in its compounds, and in involves(Site, Term, Node).

    `names` has what the file's own predicates are called in the program.
    """
    is_in_shipped_folder = file.name.startswith("rules/compounds/")
    tag = quote(Path(file.name).stem if is_in_shipped_folder else file.name)
    for public in tagged_exports(file):
        private = names[public]
        node = ",Node" if public == INVOLVES else ""
        # A rule's pattern is its text in pieces, with a `Predicate` for each name.
        pattern = (public, f"(Site,({tag},Term){node}) :- ", private, f"(Site,Term{node}).")
        line = min(statement.line for statement in file.statements if public in statement.heads)
        rule = copy_rule(public, private, file.name)
        yield rule._replace(pattern=pattern, source=render(pattern), line=line)


def _linked_rules(file: RuleFile) -> list[Statement]:
    """One file's rules, checked and renamed."""
    rules = checked_rules(file)
    defined = file.derives | (file.declared - READABLE)
    private = {
        predicate: predicate._replace(scope=file.name) for predicate in defined - EXPORTS.keys()
    }
    exported = {map_: EXPORTS[map_] for map_ in defined & EXPORTS.keys()}
    # A file may add to what it reads, such as attr/3. Its private copy starts with the given facts.
    copies = [
        copy_rule(private[given], given, file.name) for given in sorted(file.derives & READABLE)
    ]
    return [
        *(rule.renamed(private | exported) for rule in rules.for_maps),
        *(rule.renamed(private) for rule in rules.for_compounds),
        *copies,
        *tagging_rules(file, private),
    ]
