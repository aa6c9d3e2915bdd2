"""The faults of a collapse that show only when its rules are run on the corpora.

A *collapse* is some rule files, which may be a user's. They derive the *maps* sigma(Address, Class)
and tau(Word, Kind), and perhaps compound(Site, Term), a combination of words at a numbered place in
an example. Two things can go wrong:

- A map is no function, or it maps the wrong sort of thing. rules/collapse.lp finds that, as in
  sigma_fault(two_classes(Address, Class, Other)). Here that atom becomes an error at a rule's line.
- A file's rules never apply. The result would be that of no collapse, under the file's name.

In the linked program a file's own sigma and tau are renamed as `EXPORTS` says, and its other
predicates have the file's name as their `scope`.
"""

from __future__ import annotations

from logic.errors import RuleError
from logic.solver.database import Database
from logic.solver.program import Program
from logic.solver.statement import Predicate, RuleFile, Statement
from logic.solver.terms import Compound, Value, term
from logic.theory.collapses.contract import COMPOUND, EXPORTS, PRECEDENCE_FILE, SIGMA, TAU
from logic.theory.collapses.linking import Collapse
from logic.theory.encoding import Encoding
from logic.theory.sites import SITES, TOKEN
from logic.theory.unedited import is_unedited

_SIGMA_FAULT, _TAU_FAULT = Predicate("sigma_fault", 1), Predicate("tau_fault", 1)
_NO_SITE = Predicate("no_site", 1)
_QUOTE_STRINGS = (
    'labels and words are strings, as in last(A, "agent"); attributes may need --lexicon'
)


class CollapseChecks:
    """Runs a collapse's rules in a database, under its limits, and raises at the first fault.

    `program` has the collapse with the shipped rules. `sigma_program` is the one to derive sigma
    with: the same, or a shortcut that sees fewer addresses.
    """

    def __init__(
        self,
        database: Database,
        encoding: Encoding,
        collapse: Collapse,
        program: Program,
        sigma_program: Program,
    ) -> None:
        self._database, self._encoding, self._collapse = database, encoding, collapse
        self._program, self._sigma_program = program, sigma_program

    def check_maps(self) -> None:
        """Raise unless sigma and tau are functions, of addresses and of words."""
        rules = [rule for rule in self._collapse.statements if not self._is_for_compounds(rule)]
        sigma_files = {file.name for file in self._collapse.address_files}
        sigma_rules = [rule for rule in rules if rule.file in sigma_files]
        other_rules = [rule for rule in rules if rule.file not in sigma_files]
        self._check_map(SIGMA, sigma_rules, _SIGMA_FAULT)
        self._check_map(TAU, other_rules, _TAU_FAULT)

    def check_effect(self) -> None:
        """Raise if some file does nothing on these corpora. Call `check_maps` first."""
        compound_files = self._collapse.compound_files
        for file in self._collapse.files:
            if file in compound_files:
                self._check_tokens(file)
                if not is_unedited(file):  # a shipped one is right even if no word has a sibling
                    self._check_compounds(file)
            self._check_some_map_applies(file)

    def _is_for_compounds(self, rule: Statement) -> bool:
        """Whether a rule depends on sites, or on the finished sigma or tau."""
        needed = set().union(*map(self._program.needs, rule.heads))
        return not needed.isdisjoint([*SITES, SIGMA, TAU])

    def _program_for(self, map_: Predicate) -> Program:
        return self._sigma_program if map_ == SIGMA else self._program

    def _check_map(self, map_: Predicate, rules: list[Statement], faults: Predicate) -> None:
        """Ground all these rules, even those that the map does not need, and look for faults."""
        program = self._program_for(map_)
        self._database.require(program, {faults}.union(*(rule.heads for rule in rules)))
        for (fault,) in self._database.rows(program, faults, limit=1):
            raise self._map_error(map_, fault)

    def _map_error(self, map_: Predicate, fault: Compound) -> RuleError:
        """The error for a fault. Its arguments are what is mapped, and its one or two classes."""
        subject, *classes = fault.arguments
        rules = [self._rule_that_maps(map_, subject, class_) for class_ in classes]
        rules.sort(key=lambda rule: rule.line)
        first, last = rules[0], rules[-1]
        shown = self._shown(subject)
        if fault.name == "no_address":
            cause = f"sigma maps {shown}, which is no address"
            hint = f"addresses are not strings; write: sigma(A, ...) :- path(A, {shown})."
        elif fault.name == "no_word":
            cause = f"tau maps {shown}, which is no word"
            hint = 'words are strings in double quotes, such as "cake"'
        else:
            both = " and ".join(map(self._shown, classes))
            cause = f"{map_.name} gives {shown} two classes, {both}"
            thing = "address" if map_ == SIGMA else "word"
            hint = (
                f'a collapse must give each {thing} one class; does line {last.line} need a "not"?'
            )
        return RuleError(cause, file=first.file, line=first.line, hint=hint)

    def _rule_that_maps(self, map_: Predicate, subject: Value, class_: Value) -> Statement:
        """The user's rule that gives an address or a word this class."""
        # These are slow to import, and only a faulty collapse needs them.
        from logic.solver.interactive.clause import Atom
        from logic.solver.interactive.prover import Prover

        prover = Prover(self._database, self._program)
        step = prover.step_for(Atom(EXPORTS[map_], (subject, class_)))
        while step.rule and step.rule.file == PRECEDENCE_FILE:  # it only passes a class on
            step = prover.step_for(step.needs[0])
        assert step.rule is not None
        return step.rule

    def _check_some_map_applies(self, file: RuleFile) -> None:
        maps = [map_ for map_ in EXPORTS if map_ in file.defines]
        if not maps or any(
            self._has_atoms(self._program_for(map_), EXPORTS[map_]) for map_ in maps
        ):
            return
        raise RuleError(
            f"no rule for {' or '.join(map_.name for map_ in maps)} applies to these corpora",
            file=file.name,
            line=_first_line(file, maps),
            hint=_QUOTE_STRINGS,
        )

    def _check_tokens(self, file: RuleFile) -> None:
        """Raise if a compound file reads the order of words, and the test set has none."""
        reads_tokens = TOKEN in self._program.needs(COMPOUND._replace(scope=file.name))
        if reads_tokens and not self._encoding.nodes.has_tokens:
            raise RuleError(
                "the file reads the order of words, and no word of a test form is in a sentence",
                file=file.name,
                hint="`kanlog show` draws which token spells each word; "
                "name the column of sentences with --sentence-column",
            )

    def _check_compounds(self, file: RuleFile) -> None:
        """Raise if a compound file derives no compound, or gives one to what is no site."""
        rules = filter(self._is_for_compounds, self._collapse.statements)
        self._database.require(self._program, {head for rule in rules for head in rule.heads})
        line = _first_line(file, [COMPOUND])
        if not self._has_atoms(self._program, COMPOUND._replace(scope=file.name)):
            cause = "no rule for compound applies to these corpora"
            raise RuleError(cause, file=file.name, line=line, hint=_QUOTE_STRINGS)
        for (subject,) in self._database.rows(self._program, _NO_SITE, limit=1):
            raise RuleError(
                f"compound is given to {self._shown(subject)}, no site",
                file=file.name,
                line=line,
                hint="its first argument must be the first of under/4, beside/6 or node/3",
            )

    def _has_atoms(self, program: Program, predicate: Predicate) -> bool:
        return bool(self._database.rows(program, predicate, limit=1))

    def _shown(self, value: Value) -> str:
        """A term with its addresses as paths."""
        return term(self._encoding.readable(value))


def _first_line(file: RuleFile, heads: list[Predicate]) -> int | None:
    """The line of the file's first rule for one of these predicates."""
    lines = (rule.line for rule in file.statements if not rule.heads.isdisjoint(heads))
    return min(lines, default=None)
