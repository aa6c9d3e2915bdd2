"""Users' own constraints on terms: a rule file that derives `violation(Node, Name)`.

A *term* is a tree, well formed if it has the types that its *signature* asks for. A *worker* is a
process that runs clingo, and is stopped at the limits of time and memory.

A user writes the rules as if there were only one term. They are run on its flat form, the table of
its nodes that the checker made, which node_facts.py turns into facts such as `op(Node, "Fun")`.

Starting clingo for each term would be slow, so small terms are judged many at a time. For that,
per_term.py rewrites the rules and gives each fact its term's number as a first argument, so that no
rule sees another term's nodes. A large term is judged alone, by the rules as they were written.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from logic.errors import RuleError
from logic.files import StrPath
from logic.solver import parse
from logic.solver.database import Database
from logic.solver.engine import Engine
from logic.solver.library import read_rules
from logic.solver.program import Program
from logic.solver.statement import CONSTRAINT, RuleFile
from logic.solver.worker import Limits, Worker
from qvr_bridge.checking.checker import Signature
from qvr_bridge.checking.faults import brief, path_to, show_path, subterm
from qvr_bridge.checking.flat import Flat
from qvr_bridge.checking.node_facts import (
    VIOLATION,
    NodeFacts,
    NumberedTerm,
    node_predicates,
    node_rules,
)
from qvr_bridge.checking.per_term import isolated, per_term
from qvr_bridge.checking.rule_names import written_names
from qvr_bridge.errors import IllFormedError
from qvr_bridge.terms import Term

#: The terms that are judged together have about this many nodes.
NODES_AT_ONCE = 50_000
#: A term of this size is judged alone. The rewritten atoms all share the term's number, which can
#: mislead the grounder into trying every pair of the term's nodes.
NODES_ALONE = 300
EXAMPLE = 'violation(Node, no_fix) :- op(Node, "Fix").'


class Violation(NamedTuple):
    node: int  # its place in the term's preorder
    constraint: str


class Constraints:
    """Rule files that judge each well-formed term further. They run in a worker, under limits."""

    def __init__(self, *paths: StrPath, limits: Limits = Limits()) -> None:
        self._worker = Worker(limits)
        self.files: list[RuleFile] = [
            self._worker.call(parse.parse, read_rules(path), str(path)) for path in paths
        ]
        _check_predicates(self.files)
        statements = [statement for file in self.files for statement in file.statements]
        typing_rules = [statement for file in node_rules() for statement in file.statements]
        self._for_one_term = Program([*typing_rules, *statements])
        self._for_many_terms = isolated(self._for_one_term, node_predicates() | {VIOLATION})
        if paths and VIOLATION not in self._for_one_term.definitions:
            raise RuleError(
                f"no rule derives {VIOLATION}", file=str(paths[0]), hint=f"for example: {EXAMPLE}"
            )
        # The constants that the rules write, to be checked against each signature.
        self._names = self._worker.call(written_names, statements) if statements else None
        self._fitting_signature: Signature | None = None  # the last one that has all those names

    def check_names(self, signature: Signature) -> None:
        """Raise a `RuleError` if the rules name an operation, sort or word that it lacks."""
        if self._names is not None and signature is not self._fitting_signature:
            self._names.check(signature)
            self._fitting_signature = signature

    def errors(
        self,
        signature: Signature,
        terms: Iterable[Term],
        sort: str | None = None,
        context: Sequence[str] = (),
    ) -> list[IllFormedError | None]:
        """For each term, its first typing fault, or else its first violation, or else None."""
        terms, checker = list(terms), signature.checker
        errors = checker.errors(terms, sort, context)
        if not self.files:
            return errors
        well_formed = [item for item, error in enumerate(errors) if error is None]
        flats = checker.check([terms[item] for item in well_formed], sort, context)
        violations = self.violations(signature, flats)
        for number, (item, flat) in enumerate(zip(well_formed, flats, strict=True)):
            if number not in violations:
                continue
            node, constraint = violations[number]
            path = path_to(checker.table, flat, node)
            found = brief(subterm(terms[item], path))
            errors[item] = IllFormedError(
                f"constraint {constraint} is broken at {show_path(path)}, by {found}",
                rule=constraint,
                path=path,
                found=found,
                item=item,
            )
        return errors

    def violations(self, signature: Signature, flats: Sequence[Flat]) -> dict[int, Violation]:
        """The first violation of each well-formed term that has one, by its number in `flats`."""
        if not self.files:
            return {}
        self.check_names(signature)
        facts = NodeFacts(signature.checker.table)
        violations: dict[int, Violation] = {}
        for batch in _batches(flats):
            violations |= self._first_violations(facts, batch)
        return violations

    def _first_violations(self, facts: NodeFacts, batch: dict[int, Flat]) -> dict[int, Violation]:
        # Each term's nodes count from 0.
        terms = [NumberedTerm(number, flat) for number, flat in batch.items()]
        self._worker.on_engine(Engine.reset)
        if len(terms) > 1:
            database = Database(facts.of(terms, apart=True), self._worker)
            rows = database.rows(self._for_many_terms, per_term(VIOLATION))
        else:
            database = Database(facts.of(terms), self._worker)
            rows = [(terms[0].number, *row) for row in database.rows(self._for_one_term, VIOLATION)]
        first: dict[int, Violation] = {}
        for number, node, name in rows:
            if not isinstance(node, int) or not 0 <= node < batch[number].size:
                files = dict.fromkeys(r.file for r in self._for_one_term.definitions[VIOLATION])
                cause = f"violation({node}, {name}) does not start with a node"
                raise RuleError(cause, file=" or ".join(files))
            violation = Violation(node, str(name))
            first[number] = min(first.get(number, violation), violation)
        return first


def _check_predicates(files: Sequence[RuleFile]) -> None:
    """Refuse a rule that has no head, adds to the typing rules, or reads an unknown predicate."""
    known = {predicate for file in (*node_rules(), *files) for predicate in file.defines}
    reserved = {predicate for file in node_rules() for predicate in file.defines} - {VIOLATION}
    for file in files:
        for statement in file.statements:
            if CONSTRAINT in statement.heads:
                cause, hint = "this constraint has no name", f"write it like {EXAMPLE}"
                raise RuleError(cause, file=file.name, line=statement.line, hint=hint)
            if clash := statement.heads & reserved:
                cause, hint = f"{min(clash)} belongs to the typing rules", "use another name"
                raise RuleError(cause, file=file.name, line=statement.line, hint=hint)
        parse.check_defined(file.statements, known)


def _batches(flats: Sequence[Flat]) -> Iterator[dict[int, Flat]]:
    """The terms by their numbers: each large one alone, and the others many at a time."""
    batch, nodes = {}, 0
    for number, flat in enumerate(flats):
        if flat.size >= NODES_ALONE:
            yield {number: flat}
            continue
        batch[number] = flat
        nodes += flat.size
        if nodes >= NODES_AT_ONCE:
            yield batch
            batch, nodes = {}, 0
    if batch:
        yield batch
