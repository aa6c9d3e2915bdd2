"""The rules under one collapse, over one study's facts.

A *collapse* is the rule files that say what counts as the same: sigma maps addresses (paths of
labels) to classes, tau maps words to kinds, and a compound file names combinations of words at
*sites*, such as a word with its parent. `Criteria` choose the other shipped files. A `Theory` joins
them all into one `Program`, which a `Database` grounds predicate by predicate, on demand.

>>> from logic import Study, demo_paths
>>> theory = Study(*demo_paths()).theory("last", Criteria(min_support=2))
>>> dict(theory.rows("sigma", 2))["agent.nmod_in"]
'nmod_in'

A *shortcut* is Python, or a smaller input, that gives the same result as some rules. Users may edit
any rule, so the properties here say which shortcuts are allowed.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

from logic.errors import KanlogError
from logic.solver.database import Database
from logic.solver.program import Program
from logic.solver.statement import Predicate, Statement, given
from logic.solver.terms import Row, Value
from logic.theory.collapses import COMPOUND, Collapse
from logic.theory.collapses.checks import CollapseChecks
from logic.theory.defaults import SignatureKind as SignatureKind
from logic.theory.defaults import defaults_of, notation_of
from logic.theory.encoding import Encoding
from logic.theory.sites import SITE_KINDS
from logic.theory.unedited import is_unedited

#: Under --ordered these can reach classes times words. So their rules are not trusted to finish, as
#: other shipped rules are, but run under the limits on time and memory.
_LARGE_IF_ORDERED = {Predicate(name, 2) for name in ("ordered_lan", "draws_on", "allows")}
#: The shipped files that every theory has.
_CORE = (
    "corpus.lp",
    "addresses.lp",
    "words.lp",
    "collapse.lp",
    "fast/equal_signatures.lp",
    "quotient.lp",
    "kan.lp",
    "gates.lp",
    "verdicts.lp",
    "queries/failures.lp",
    "fast/ran.lp",
    "cost.lp",
)
#: The shipped files in which an address's last label settles whether it joins a class, and which.
_BY_LAST_LABEL = {
    *(f"rules/collapses/{name}.lp" for name in ("id", "last", "arg", "role")),
    "rules/search/fit/last.lp",
}


@dataclass(frozen=True)
class Criteria:
    """What training must show, beside the collapse, for an example to be admissible."""

    #: How the shapes of trees are compared. None stands for the default of the corpus's notation.
    #: A result's criteria always name the signature.
    signature: SignatureKind | None = None
    #: How often training must have each shape, each kind of word in a class, and each compound.
    min_support: int = 1
    #: Whether a class also takes the words of the classes above it in training's trees.
    ordered: bool = False

    def __post_init__(self) -> None:
        if self.signature not in (None, *get_args(SignatureKind)):
            kinds = ", ".join(get_args(SignatureKind))
            raise KanlogError(
                f"no signature kind is called {self.signature!r}", hint=f"use {kinds}"
            )
        if not 1 <= self.min_support < 2**31:
            raise KanlogError("the least support must be from 1 to 2,147,483,647")

    def __str__(self) -> str:
        graded = f", support of at least {self.min_support}" if self.min_support > 1 else ""
        ordered = ", ordered" if self.ordered else ""
        return f"{self.signature or 'default'} signatures{graded}{ordered}"

    def signature_for(self, notation: str) -> SignatureKind:
        """The signature that was chosen, or else the default of this notation."""
        return self.signature or defaults_of(notation).signature

    @property
    def rule_files(self) -> tuple[str, ...]:
        """The shipped files that decide under these criteria."""
        if self.ordered:
            extension = ["extensions/graded.lp", "extensions/ordered.lp", "queries/order.lp"]
        elif self.min_support > 1:
            extension = ["extensions/graded.lp", "extensions/own_class.lp"]
        else:
            extension = ["extensions/plain.lp"]
        return (*_CORE, f"signatures/{self.signature}.lp", *extension)


class Theory:
    """A program whose predicates are derived when they are first read.

    Get one from `Study.theory`. Theories of one study share whatever they have in common.
    `encoding` numbers the corpora. The last two arguments are for `extended` to give.
    """

    def __init__(
        self,
        database: Database,
        encoding: Encoding,
        collapse: Collapse,
        criteria: Criteria,
        more_files: Sequence[str] = (),
        more_statements: Sequence[Statement] = (),
    ) -> None:
        self.database = database
        self.encoding = encoding
        self.collapse = collapse
        self.signature = criteria.signature_for(notation_of(encoding.train, encoding.test))
        self.criteria = criteria = replace(criteria, signature=self.signature)
        self._more_files, self._more_statements = tuple(more_files), tuple(more_statements)
        #: The worker's count of starts when the collapse was checked. A new process checks again.
        self._checked_at_start = 0
        names = dict.fromkeys([*criteria.rule_files, *more_files])
        #: The shipped files, beside those of the collapse.
        self.files = [database.shipped(name) for name in names]

    @cached_property
    def program(self) -> Program:
        """All the rules, with the facts of those kinds of site that they read."""
        shipped = [rule for file in self.files for rule in file.statements]
        if self.criteria.ordered:
            shipped = [
                rule._replace(trusted=False) if rule.heads & _LARGE_IF_ORDERED else rule
                for rule in shipped
            ]
        settings = given("min_support", [(self.criteria.min_support,)])
        rules = [*self.collapse.statements, *shipped, *settings, *self._more_statements]
        # Sites are costly to count, so only the kinds that the collapse or added rules read are.
        readers = [*self.collapse.statements, *self._more_statements]
        kinds = _site_kinds({predicate for rule in readers for predicate in rule.reads})
        return Program(rules, self.encoding.sites_of(kinds).facts)

    @cached_property
    def is_unedited(self) -> bool:
        """Whether all rules beside the collapse's are as shipped, which allows shortcuts."""
        return not self._more_statements and all(map(is_unedited, self.files))

    @cached_property
    def sees_last_labels_only(self) -> bool:
        """Whether sigma is a shipped one that treats all addresses with one last label alike."""
        return self.is_unedited and all(
            file.name in _BY_LAST_LABEL and is_unedited(file)
            for file in self.collapse.address_files
        )

    @cached_property
    def sigma_program(self) -> Program:
        """The program to derive sigma with. If it can, it sees one address for each label."""
        if self.sees_last_labels_only:
            return Program(self.program.statements, self.encoding.label_stand_ins.facts)
        return self.program

    @cached_property
    def on_quotient(self) -> Program:
        """All rules but those of quotient.lp, whose atoms `Quotient` then counts and supplies."""
        return Program(rule for rule in self.program.statements if rule.file != "rules/quotient.lp")

    @cached_property
    def site_kinds(self) -> tuple[Predicate, ...]:
        """The kinds of site that the compounds are made of."""
        return _site_kinds(self.program.needs(COMPOUND))

    def extended(
        self, *files: str, statements: Iterable[Statement] = (), **facts: Iterable[Sequence[Value]]
    ) -> Theory:
        """This theory with more shipped rule files, more statements, and facts by predicate."""
        added = list(statements)
        for name, rows in facts.items():
            added += given(name, rows)
        return Theory(
            self.database,
            self.encoding,
            self.collapse,
            self.criteria,
            [*self._more_files, *files],
            [*self._more_statements, *added],
        )

    def on(self, database: Database) -> Theory:
        """The same rules, to be grounded by another solver."""
        return Theory(
            database,
            self.encoding,
            self.collapse,
            self.criteria,
            self._more_files,
            self._more_statements,
        )

    def terms(self, name: str, arity: int) -> list[Row]:
        """A predicate's rows, in no stated order, with addresses as the terms that rules see."""
        with self.database.lock:
            self.check()
            return self.database.rows(self.program, Predicate(name, arity))

    def rows(self, name: str, arity: int) -> list[Row]:
        """A predicate's rows, in no stated order, with addresses as paths."""
        readable = self.encoding.readable
        return [tuple(map(readable, row)) for row in self.terms(name, arity)]

    def check(self) -> None:
        """Ground the collapse alone, under the limits, and raise unless it gives two functions."""
        worker = self.database.worker
        with self.database.lock:
            if not (worker.running and self._checked_at_start == worker.starts):
                self._checks.check_maps()
                self._checked_at_start = worker.starts

    def check_effect(self) -> None:
        """Like `check`, and also raise if some file of the collapse does nothing here."""
        with self.database.lock:
            self.check()
            self._checks.check_effect()

    def refuse_compounds(self, job: str) -> None:
        """Raise if the collapse has a compound file. `job` says what sees each word alone."""
        if files := self.collapse.compound_files:
            hint = f"leave out {files[0].name}"
            raise KanlogError(f"{job}, and cannot take compounds", hint=hint)

    @cached_property
    def _checks(self) -> CollapseChecks:
        return CollapseChecks(
            self.database, self.encoding, self.collapse, self.program, self.sigma_program
        )


def _site_kinds(predicates: Collection[Predicate]) -> tuple[Predicate, ...]:
    """The kinds of site of which some of these predicates tell."""
    kinds = (kind for predicate, kind in SITE_KINDS.items() if predicate in predicates)
    return tuple(dict.fromkeys(kinds))
