"""A session over a study: the collapse and the criteria can change too.

This is what the REPL works on. The base `Session` keeps a *workspace*, which is all that the user
has typed, loaded or retracted, and calls `assemble` to make a program of it after each change. Here
that program is a *theory*: the shipped rules, which give each test example a verdict, under a
*collapse* (rule files whose sigma merges addresses and whose tau merges words) and *criteria* (how
strictly training must show each thing).

>>> from logic import Study, demo_paths
>>> session = Study(*demo_paths()).session("last")
>>> _ = session.add('sigma(A, participant) :- last(A, ("agent"; "theme")).')
>>> {(change.before, change.after) for change in session.changes()}
{('G3', 'admissible')}

An *address* is a place in a tree. The rules know it as a term such as addr(2), and users as its
*path* of labels, such as "agent.nmod_in". `show` and `is_path` translate between the two.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from logic.errors import RuleError, did_you_mean
from logic.files import StrPath, writing
from logic.solver.database import Question
from logic.solver.interactive.clause import Atom
from logic.solver.interactive.session import TYPED, Session
from logic.solver.interactive.workspace import Assembly, Workspace
from logic.solver.statement import Predicate, RuleFile, Statement
from logic.solver.terms import Compound, Value, quote
from logic.theory import collapses
from logic.theory.collapses import SIGMA, TAU, Collapse, CollapseSpec
from logic.theory.corpora import Corpora
from logic.theory.edited_collapse import as_text, edited
from logic.theory.sites import TOKEN
from logic.theory.theory import Criteria, Theory
from logic.theory.verdicts import NAMED

#: Rules that only queries need.
_QUERY_FILES = (
    "queries/order.lp",
    "queries/support.lp",
    "queries/relations.lp",
    "queries/closure.lp",
)
#: What the rule files' comments call an argument that is an address, or a class of addresses.
_ADDRESS_NAMES = frozenset({"Address", "Parent", "Above", "Delegate", "OtherAddress"})
_CLASS_NAMES = frozenset({"Class", "Lower"})
_VERDICT = Predicate("verdict", 2)


class Change(NamedTuple):
    """An example whose verdict changed."""

    line: int
    before: str
    after: str


@dataclass(frozen=True, kw_only=True)
class StudyWorkspace(Workspace):
    """What the user has added, and the collapse and criteria that they have chosen."""

    collapse: Collapse
    criteria: Criteria
    #: For each of the collapse's files, the name or path under which `reload` finds it.
    parts: tuple[CollapseSpec, ...]


@dataclass(frozen=True)
class StudyAssembly(Assembly):
    """The program that a workspace amounts to, also as a theory."""

    theory: Theory
    #: The collapse as one list of rules, if the user has changed it.
    edited: Sequence[Statement] | None


class StudySession(Session):
    """Queries, proofs and what-ifs over a study. Get one from `Study.session`."""

    workspace: StudyWorkspace
    assembly: StudyAssembly

    def __init__(self, corpora: Corpora, collapse: CollapseSpec, criteria: Criteria) -> None:
        self.corpora = corpora
        parts = collapses.split(collapse)
        start = StudyWorkspace(collapse=corpora.collapse(collapse), criteria=criteria, parts=parts)
        super().__init__(corpora.database, (), start)
        self.theory.check_effect()
        #: The theory as it stood before the last change.
        self._before = self.theory

    @property
    def theory(self) -> Theory:
        """The rules as they now stand."""
        return self.assembly.theory

    def use_collapse(self, collapse: CollapseSpec) -> None:
        """Switch the collapse. Typed rules stay on top of it."""
        self.change(self._with_collapse(self.workspace, collapses.split(collapse)))

    def use_criteria(self, criteria: Criteria) -> None:
        """Switch the kind of signature, the least support, or the order of classes."""
        self.change(replace(self.workspace, criteria=criteria))

    def load(self, path: StrPath) -> None:
        """Add a file's rules.

        A file that derives sigma replaces the collapse of addresses, and one that derives tau the
        collapse of words. A file that derives compounds is joined to the collapse.
        """
        loaded = self._read(path)
        maps = loaded.defines & {SIGMA, TAU}
        if not (maps or collapses.derives_compounds(loaded)):
            return super().load(path)
        files = zip(self.workspace.parts, self.workspace.collapse.files, strict=True)
        kept = [part for part, file in files if not file.defines & maps and part != path]
        return self.change(self._with_collapse(self.workspace, (*kept, path)))

    def reload(self) -> None:
        """Read the collapse and every loaded file again."""
        self.change(self._reread(self._with_collapse(self.workspace, self.workspace.parts)))

    def verdicts(self) -> dict[int, str]:
        """Each test example's verdict, such as "G3", by its line."""
        with self._working():
            return _verdicts(self.theory)

    def changes(self) -> list[Change]:
        """The examples whose verdict differs from what it was before the last change."""
        with self._working():
            # The database names a predicate after all the rules that it depends on.
            old_name, new_name = (
                self.database.require(theory.program, [_VERDICT])[_VERDICT]
                for theory in (self._before, self.theory)
            )
            if old_name == new_name:
                return []
            before, after = _verdicts(self._before), _verdicts(self.theory)
        return [
            Change(line, before.get(line, "none"), after.get(line, "none"))
            for line in sorted(before.keys() | after.keys())
            if before.get(line) != after.get(line)
        ]

    def save(self, path: StrPath) -> list[Statement]:
        """Write the collapse as it stands. Return the typed rules that are no part of it."""
        rules = self.assembly.edited
        if rules is None:
            raise RuleError(
                "nothing that was typed changes the collapse",
                hint='first type a rule such as: sigma(A, mod) :- last(A, "nmod_in").',
            )
        not_to_overwrite = [
            *self.corpora.inputs,
            *collapses.files_of(self.workspace.parts),
            *(file.name for file in self.workspace.loaded),
        ]
        with writing(path, not_to_overwrite) as out:
            out.write(as_text(rules, f"Rules typed over {self.workspace.collapse.name}."))
        saved = {rule.line for rule in rules if rule.file == TYPED}
        return [rule for rule in self.workspace.typed if rule.line not in saved]

    # What the base `Session` leaves to a subclass.

    def assemble(self, workspace: Workspace) -> StudyAssembly:
        """The theory under the workspace's collapse and criteria, with the user's rules."""
        assert isinstance(workspace, StudyWorkspace)
        collapse, added = workspace.collapse, workspace.statements
        # Added rules that bear on sigma, tau or a compound become part of the collapse.
        edited_rules = edited(collapse, added, workspace.retracted)
        if edited_rules is not None:
            collapse = _linked(collapse, edited_rules, workspace.declared)
        theory = Theory(
            self.database, self.corpora.encoding, collapse, workspace.criteria, _QUERY_FILES
        )
        # The other added rules stand beside the theory, and may read the collapse's predicates.
        aliases = _aliases(collapse, theory)
        of_collapse = {SIGMA, TAU, *aliases}
        beside = [
            rule.renamed(aliases)
            for rule in added
            if not rule.heads & of_collapse and rule not in (edited_rules or ())
        ]
        theory = theory.extended(statements=beside)
        return StudyAssembly(
            program=theory.program,
            files=[*collapse.files, *theory.files],
            aliases=aliases,
            theory=theory,
            edited=edited_rules,
        )

    def check(self, assembly: Assembly) -> None:
        assert isinstance(assembly, StudyAssembly)
        assembly.theory.check_effect()
        super().check(assembly)

    def change(self, workspace: Workspace) -> None:
        before = self.theory
        super().change(workspace)
        self._before = before

    def retractable(self) -> list[Statement]:
        """The collapse's own rules may be taken back too."""
        rules = (rule for file in self.workspace.collapse.files for rule in file.statements)
        in_force = [rule for rule in rules if rule not in self.workspace.retracted]
        return [*in_force, *super().retractable()]

    def show(self, value: Value) -> Value:
        return self.corpora.encoding.readable(value)

    def gloss(self, fact: Atom) -> str:
        """A fact token(Node, Index) is shown with its sentence."""
        node = fact.arguments[0] if fact.predicate == TOKEN else None
        return self.corpora.encoding.nodes.in_sentence(node) if isinstance(node, int) else ""

    def is_path(self, parameter: str, text: str) -> bool:
        """Whether a typed string stands for an address. `parameter` is its argument's name.

        It does where an address is wanted. Where a class is wanted, it does if that address is
        itself a class, as every address is when nothing is merged.
        """
        encoding = self.corpora.encoding
        if text not in encoding.address_number:
            if parameter in _ADDRESS_NAMES:
                hint = did_you_mean(quote(text), map(quote, encoding.paths[:10_000]))
                raise RuleError(f"neither corpus has the address {quote(text)}", hint=hint)
            return False
        if parameter in _CLASS_NAMES:
            is_a_class = SIGMA, f"(_,{encoding.address(text)})"
            question = Question(terms=(), body=[is_a_class])
            (answers,) = self.database.ask(self.theory.program, [question])
            return bool(answers)
        return parameter in _ADDRESS_NAMES

    def values_of(self, parameter: str) -> Collection[Value] | None:
        if parameter in ("Verdict", "Gate"):
            return [Compound(verdict) for verdict in NAMED]
        return self.types if parameter == "Type" else None

    @cached_property
    def types(self) -> frozenset[str]:
        """The test set's generalization types."""
        return frozenset(example.type for example in self.corpora.test.examples)

    def warm(self) -> None:
        self.database.require(self.theory.program, [_VERDICT])

    def _with_collapse(
        self, workspace: StudyWorkspace, parts: Sequence[CollapseSpec]
    ) -> StudyWorkspace:
        """The workspace with these parts as its collapse, read afresh and whole."""
        files = [file for part in parts for file in self.corpora.collapse(part).files]
        collapse = collapses.link("+".join(map(collapses.spec_name, parts)), files)
        old = {statement for file in workspace.collapse.files for statement in file.statements}
        return replace(
            workspace, collapse=collapse, parts=tuple(parts), retracted=workspace.retracted - old
        )


def _aliases(collapse: Collapse, theory: Theory) -> dict[Predicate, Predicate]:
    """Lets queries say `core` for the core/1 that is private to a collapse's file, its `scope`.

    A name that the shipped rules use is not given away.
    """
    taken = {predicate for file in theory.files for predicate in file.defines}
    used = {predicate for rule in collapse.statements for predicate in rule.heads | rule.reads}
    private = {predicate._replace(scope=""): predicate for predicate in used if predicate.scope}
    return {plain: predicate for plain, predicate in private.items() if plain not in taken}


def _linked(base: Collapse, rules: Sequence[Statement], declared: frozenset[Predicate]) -> Collapse:
    """An edited collapse, held to the same contract as a file."""
    help = {predicate: text for file in base.files for predicate, text in file.help.items()}
    defined = declared.union(*(file.defines for file in base.files))
    return collapses.link(f"{base.name}, edited", [RuleFile(TYPED, tuple(rules), defined, help)])


def _verdicts(theory: Theory) -> dict[int, str]:
    """Verdicts under the names that results give them. Typed rules may give a line several."""
    named = defaultdict(list)
    for line, verdict in theory.terms("verdict", 2):
        named[line].append(NAMED.get(str(verdict), str(verdict)))
    return {line: " and ".join(sorted(named[line])) for line in sorted(named)}
