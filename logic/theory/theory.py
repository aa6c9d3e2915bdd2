"""The rules under one collapse, over one study's facts.

A *collapse* is the rule files that say what counts as the same: sigma maps addresses (paths of
labels) to classes, tau maps words to kinds, and a compound file names combinations of words at
*sites*, such as a word with its parent. `Criteria` choose the other shipped files. A `Theory` joins
them all into one `Program`, which a `Database` grounds predicate by predicate, on demand.

A collapse may be the user's, so it is checked before it is relied on. `check` asks whether sigma
and tau are functions, and `check_effect` whether each file's rules apply at all.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

from logic.errors import KanlogError, RuleError
from logic.solver.database import Database
from logic.solver.program import Program
from logic.solver.statement import Predicate, RuleFile, Statement, given
from logic.solver.terms import Row, Value, term
from logic.theory.collapses import COMPOUND, EXPORTS, SIGMA, TAU, Collapse
from logic.theory.defaults import SignatureKind as SignatureKind
from logic.theory.defaults import defaults_of, notation_of
from logic.theory.encoding import Encoding
from logic.theory.sites import SITE_KINDS, SITES, TOKEN
from logic.theory.unedited import is_unedited

_SIGMA_FAULT, _TAU_FAULT = Predicate("sigma_fault", 1), Predicate("tau_fault", 1)
_QUOTE_STRINGS = (
    'labels and words are strings, as in last(A, "agent"); attributes may need --lexicon'
)
#: Under --ordered these can reach classes times words, so the limits apply to their rules.
_ORDERED = {Predicate(name, 2) for name in ("ordered_lan", "draws_on", "allows")}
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

    #: None stands for the notation's default. A result's criteria always name the signature.
    signature: SignatureKind | None = None
    #: The occurrences that each pair and signature needs.
    min_support: int = 1
    #: Whether words also flow from a class to those that it precedes.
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
        extension = ["extensions/plain.lp"]
        if self.ordered:
            extension = ["extensions/graded.lp", "extensions/ordered.lp", "queries/order.lp"]
        elif self.min_support > 1:
            extension = ["extensions/graded.lp", "extensions/own_class.lp"]
        return (*_CORE, f"signatures/{self.signature}.lp", *extension)


class Theory:
    """A program whose predicates are derived when they are first read.

    Get one from `Study.theory`. Theories of one study share whatever they have in common.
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
        self.files = [*map(database.shipped, dict.fromkeys([*criteria.rule_files, *more_files]))]

    @cached_property
    def program(self) -> Program:
        ours = [statement for file in self.files for statement in file.statements]
        if self.criteria.ordered:
            ours = [s._replace(trusted=False) if s.heads & _ORDERED else s for s in ours]
        settings = given("min_support", [(self.criteria.min_support,)])
        statements = [*self.collapse.statements, *ours, *settings, *self._more_statements]
        # Sites are costly to count, so only the kinds that the collapse or added rules read are.
        readers = [*self.collapse.statements, *self._more_statements]
        kinds = _site_kinds({predicate for rule in readers for predicate in rule.reads})
        return Program(statements, self.encoding.sites_of(kinds).facts)

    @cached_property
    def is_unedited(self) -> bool:
        """Whether all rules beside the collapse's are as shipped, which allows shortcuts."""
        return not self._more_statements and all(map(is_unedited, self.files))

    @cached_property
    def sees_last_labels_only(self) -> bool:
        """Whether sigma is a shipped one that treats all addresses with one last label alike."""
        files = self.collapse.address_files
        return self.is_unedited and all(f.name in _BY_LAST_LABEL and is_unedited(f) for f in files)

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

    @cached_property
    def compound_rules(self) -> list[Statement]:
        """The collapse's rules that come after sigma and tau."""
        needs, after_maps = self.program.needs, {*SITES, *EXPORTS}
        return [s for s in self.collapse.statements if any(needs(h) & after_maps for h in s.heads)]

    def extended(
        self, *files: str, statements: Iterable[Statement] = (), **facts: Iterable[Sequence[Value]]
    ) -> Theory:
        """This theory with more shipped rule files, more statements, and facts by predicate."""
        added = [*statements, *(s for name, rows in facts.items() for s in given(name, rows))]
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
        database = self.database
        with database.lock:
            if database.worker.running and self._checked_at_start == database.worker.starts:
                return
            rules = [rule for rule in self.collapse.statements if rule not in self.compound_rules]
            of_sigma = {file.name for file in self.collapse.address_files}
            sigma_rules = [rule for rule in rules if rule.file in of_sigma]
            other_rules = [rule for rule in rules if rule.file not in of_sigma]
            self._check_map(self.sigma_program, sigma_rules, _SIGMA_FAULT)
            self._check_map(self.program, other_rules, _TAU_FAULT)
            self._checked_at_start = database.worker.starts

    def check_effect(self) -> None:
        """Raise if a file's rules never fire, which would pass `id` off under the file's name."""
        for file in self.collapse.files:
            if file in self.collapse.compound_files:
                self._check_compounds(file)
            if not (exports := [export for export in EXPORTS if export in file.defines]):
                continue
            with self.database.lock:
                self.check()
                programs = {SIGMA: self.sigma_program, TAU: self.program}
                if any(self.database.rows(programs[e], EXPORTS[e], limit=1) for e in exports):
                    continue
            raise RuleError(
                f"no rule for {' or '.join(e.name for e in exports)} applies to these corpora",
                file=file.name,
                line=min((s.line for s in file.statements if s.heads & {*exports}), default=None),
                hint=_QUOTE_STRINGS,
            )

    def refuse_compounds(self, job: str) -> None:
        """Raise if there are any, for a job that sees each position alone."""
        if files := self.collapse.compound_files:
            hint = f"leave out {files[0].name}"
            raise KanlogError(f"{job}, and cannot take compounds", hint=hint)

    def _check_map(self, program: Program, rules: Iterable[Statement], faults: Predicate) -> None:
        """Ground these rules, and raise for the first fault that rules/collapse.lp finds."""
        self.database.require(program, {faults}.union(*(rule.heads for rule in rules)))
        if rows := self.database.rows(program, faults, limit=1):
            ((fault,),) = rows
            raise self._fault(fault.name, fault.arguments)

    def _check_compounds(self, file: RuleFile) -> None:
        """Raise if a compound file cannot apply here, or gives a compound to what is no site."""
        own = COMPOUND._replace(scope=file.name)
        if TOKEN in self.program.needs(own) and not self.encoding.nodes.has_tokens:
            raise RuleError(
                "the file reads the order of words, and no word of a test form is in a sentence",
                file=file.name,
                hint="`kanlog show` draws which token spells each word; "
                "name the column of sentences with --sentence-column",
            )
        if file.name.startswith("rules/compounds/"):
            return  # a corpus may well have no siblings, so these need not apply
        line = min(statement.line for statement in file.statements if COMPOUND in statement.heads)
        with self.database.lock:
            self.check()
            self.database.require(self.program, {h for s in self.compound_rules for h in s.heads})
            if not self.database.rows(self.program, own, limit=1):
                cause, hint = "no rule for compound applies to these corpora", _QUOTE_STRINGS
            elif wrong := self.database.rows(self.program, Predicate("no_site", 1), limit=1):
                ((subject,),) = wrong
                cause = f"compound is given to {term(self.encoding.readable(subject))}, no site"
                hint = "its first argument must be the first of under/4, beside/6 or node/3"
            else:
                return
        raise RuleError(cause, file=file.name, line=line, hint=hint)

    def _fault(self, fault: str, row: Row) -> RuleError:
        """The error for a fault such as two_classes(Address, Class, Other), at the rule to blame.

        `row` has the fault's arguments: what is mapped, and then the one or two classes given it.
        """
        from logic.solver.interactive.prover import Prover

        subject, *classes = row
        function = SIGMA if fault in ("no_address", "two_classes") else TAU
        prover = Prover(self.database, self.program)
        rules = [prover.rule_for(EXPORTS[function], (subject, each)) for each in classes]
        shown, *shown_classes = (term(self.encoding.readable(value)) for value in row)
        rules.sort(key=lambda rule: rule.line)
        first, last = rules[0], rules[-1]
        if fault == "no_address":
            cause = f"sigma maps {shown}, which is no address"
            hint = f"addresses are not strings; write: sigma(A, ...) :- path(A, {shown})."
        elif fault == "no_word":
            cause = f"tau maps {shown}, which is no word"
            hint = 'words are strings in double quotes, such as "cake"'
        else:
            cause = f"{function.name} gives {shown} two classes, {' and '.join(shown_classes)}"
            thing = "address" if function == SIGMA else "word"
            hint = (
                f'a collapse must give each {thing} one class; does line {last.line} need a "not"?'
            )
        return RuleError(cause, file=first.file, line=first.line, hint=hint)


def _site_kinds(predicates: Collection[Predicate]) -> tuple[Predicate, ...]:
    """The kinds of site of which some of these predicates tell."""
    return tuple(dict.fromkeys(kind for told, kind in SITE_KINDS.items() if told in predicates))
