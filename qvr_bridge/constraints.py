"""Users' own constraints on terms: a rule file that derives `violation(Node, Name)`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import starmap

from logic.errors import RuleError
from logic.files import StrPath
from logic.solver import parse
from logic.solver.database import Database, Program
from logic.solver.engine import Engine
from logic.solver.library import read_rules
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

NODES_AT_ONCE = 50_000
# Isolated atoms all share a variable, so the grounder may pair up a term's nodes to no purpose.
NODES_ALONE = 300
EXAMPLE = 'violation(Node, no_fix) :- op(Node, "Fix").'


class Constraints:
    """Rule files that judge each well-formed term further. They run in a worker, under limits."""

    def __init__(self, *paths: StrPath, limits: Limits = Limits()) -> None:
        self._worker = Worker(limits)
        self.files: list[RuleFile] = [
            self._worker.call(parse.parse, read_rules(path), str(path)) for path in paths
        ]
        ours = node_rules()
        known = {predicate for file in (*ours, *self.files) for predicate in file.defines}
        reserved = {predicate for file in ours for predicate in file.defines} - {VIOLATION}
        for file in self.files:
            for statement in file.statements:
                if CONSTRAINT in statement.heads:
                    cause, hint = "this constraint has no name", f"write it like {EXAMPLE}"
                elif clash := statement.heads & reserved:
                    cause, hint = f"{min(clash)} belongs to the typing rules", "use another name"
                else:
                    continue
                raise RuleError(cause, file=file.name, line=statement.line, hint=hint)
            parse.check_defined(file.statements, known)
        self._program = Program(s for file in (*ours, *self.files) for s in file.statements)
        self._for_many = isolated(self._program, node_predicates() | {VIOLATION})
        if paths and VIOLATION not in self._program.definitions:
            raise RuleError(
                f"no rule derives {VIOLATION}", file=str(paths[0]), hint=f"for example: {EXAMPLE}"
            )
        statements = [statement for file in self.files for statement in file.statements]
        self._names = self._worker.call(written_names, statements) if statements else None
        self._fitting_signature: Signature | None = None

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
        items = [item for item, error in enumerate(errors) if error is None]
        flats = checker.check([terms[item] for item in items], sort, context)
        for place, (node, name) in self.violations(signature, flats).items():
            item, path = items[place], path_to(checker.table, flats[place], node)
            found = brief(subterm(terms[item], path))
            errors[item] = IllFormedError(
                f"constraint {name} is broken at {show_path(path)}, by {found}",
                rule=name,
                path=path,
                found=found,
                item=item,
            )
        return errors

    def violations(self, signature: Signature, flats: Sequence[Flat]) -> dict[int, tuple[int, str]]:
        """The node and name of each well-formed term's first violation, by the term's place."""
        self.check_names(signature)
        facts = NodeFacts(signature.checker.table)
        found: dict[int, tuple[int, str]] = {}
        for batch in _batches(enumerate(flats)) if self.files else ():
            found |= self._violations(facts, batch)
        return found

    def _violations(
        self, facts: NodeFacts, batch: Mapping[int, Flat]
    ) -> dict[int, tuple[int, str]]:
        base = facts.of(starmap(NumberedTerm, batch.items()), apart=len(batch) > 1)
        self._worker.on_engine(Engine.reset)
        database = Database(base, self._worker)
        if len(batch) > 1:
            rows = database.rows(self._for_many, per_term(VIOLATION))
        else:
            rows = [(*batch, *row) for row in database.rows(self._program, VIOLATION)]
        first: dict[int, tuple[int, str]] = {}
        for item, node, name in rows:
            if not isinstance(node, int) or not 0 <= node < batch[item].size:
                rule = self._program.definitions[VIOLATION][0]
                raise RuleError(
                    f"violation({node}, {name}) does not start with a node", file=rule.file
                )
            violation = node, str(name)
            first[item] = min(first.get(item, violation), violation)
        return first


def _batches(flats: Iterable[tuple[int, Flat]]) -> Iterator[dict[int, Flat]]:
    batch, nodes = {}, 0
    for item, flat in flats:
        if flat.size >= NODES_ALONE:
            yield {item: flat}
            continue
        batch[item] = flat
        nodes += flat.size
        if nodes >= NODES_AT_ONCE:
            yield batch
            batch, nodes = {}, 0
    if batch:
        yield batch
