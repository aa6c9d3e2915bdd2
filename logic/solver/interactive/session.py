"""A conversation with some rules: queries, proofs, and rules that come and go.

>>> from logic.solver.worker import Worker
>>> session = Session(Database({}, Worker()), files=[])
>>> _ = session.add("bird(tweety). flies(X) :- bird(X).")
>>> session.query("flies(Who)").to_json()
[{'Who': 'tweety'}]
>>> _ = session.retract("bird(tweety)")
>>> session.query("flies(Who)").to_json()
[]

All that the user has typed, loaded or retracted is one immutable `Workspace`. A change makes a new
one, `assemble` joins it with the session's own files into a program, and a `Database` grounds that.
Queries and proofs are then questions to the database about the current program.

A change takes effect only once it has been grounded without fault, so an error, a limit or Ctrl-C
leaves the session as it was. kanlog's own rules are *trusted*, and the user's are not.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain

from logic.errors import LimitError, RuleError
from logic.files import StrPath
from logic.presentation import listed
from logic.solver import parse
from logic.solver.database import Database, Question
from logic.solver.interactive import path_literals
from logic.solver.interactive.answers import Answers
from logic.solver.interactive.clause import Atom, Clause, clause
from logic.solver.interactive.narrator import Narrator
from logic.solver.interactive.path_literals import LOOKED_UP
from logic.solver.interactive.proof_tree import ProofTree
from logic.solver.interactive.prover import Prover
from logic.solver.interactive.typed_text import closest_hint, query_body, with_full_stop
from logic.solver.interactive.workspace import Assembly, Workspace
from logic.solver.library import read_rules
from logic.solver.program import Program
from logic.solver.statement import CONSTRAINT, Help, Predicate, RuleFile, Statement, render
from logic.solver.terms import Value, term

#: The most characters in one query or typed rule.
MOST_CHARACTERS = 10_000
#: The file name of typed rules. They are numbered as its lines.
TYPED = "typed"
#: When to replace the solver's process: see `Database.tidy`. A session's rules have facts for every
#: example, so that is sooner than elsewhere.
_MOST_CLUTTER = 120_000
#: A string or a lower-case name, as an argument of a query.
_CONSTANT = re.compile(r'".*"|[a-z]\w*')


class Session:
    """Rule files over a database, with whatever the user adds.

    `workspace` and `assembly` are the current state, and only `change` replaces them.
    """

    def __init__(
        self, database: Database, files: Sequence[RuleFile], workspace: Workspace | None = None
    ) -> None:
        self.database = database
        self.files = files
        #: How many rules have been typed. A retracted rule keeps its number.
        self._typed_so_far = 0
        self.workspace = workspace or Workspace()
        self.assembly = self.assemble(self.workspace)

    # What a subclass may refine. A `parameter` is the name that a predicate's comment gives one of
    # its arguments, such as "Address" in `% seen(Address, Word): ...`.

    def assemble(self, workspace: Workspace) -> Assembly:
        """Join the session's files and the user's rules into one program."""
        fixed = [statement for file in self.files for statement in file.statements]
        return Assembly(Program([*fixed, *workspace.statements]), self.files, {})

    def show(self, value: Value) -> Value:
        """A value as the user should see it."""
        return value

    def gloss(self, fact: Atom) -> str:
        """What a proof should say beside a fact, if its arguments do not speak for themselves."""
        return ""

    def is_path(self, parameter: str, text: str) -> bool:
        """Whether a string, typed for this parameter, is a path to look up: see path_literals."""
        return False

    def values_of(self, parameter: str) -> Collection[Value] | None:
        """All the values that this parameter can have, if they make a short list."""
        return None

    def warm(self) -> None:
        """Ground what the next question is likely to need."""

    def retractable(self) -> list[Statement]:
        """The rules that the user may take back."""
        return self.workspace.statements

    # Questions.

    def query(self, text: str) -> Answers:
        """The answers to a rule body, such as `verdict(Line, g2), not type(Line, "easy")`."""
        with self._working():
            clauses = self._clauses(text)
            variables = _shown_variables(clauses)
            questions = [
                Question(variables, [literal.pattern for literal in alternative.body])
                for alternative in clauses
            ]
            answers = chain.from_iterable(self.database.ask(self.assembly.program, questions))
            show = cache(self.show)
            return Answers.of(variables, (tuple(map(show, row)) for row in answers))

    def doubts(self, text: str) -> list[str]:
        """For a query without answers: its constants that seem misspelt, with what was meant."""
        doubts = []
        with self._working():
            constants = dict.fromkeys(
                (literal.predicate, index, typed)
                for alternative in self._clauses(text)
                for literal in alternative.body
                for index, typed in enumerate(literal.arguments)
                if literal.predicate and literal.positive and _CONSTANT.fullmatch(typed)
            )
            for predicate, index, typed in constants:
                column = self._column(predicate, index)
                if typed not in column and (hint := closest_hint(typed, column)):
                    doubts.append(f"{predicate} never has {typed} there; {hint}")
        return doubts

    def why(self, text: str, *, all_steps: bool = False) -> ProofTree:
        """The proof of an atom, or if it does not hold, the premises that fail.

        With variables, the first atom that matches is proved. `all_steps` also shows the
        predicates that are only steps on the way.
        """
        inner = {predicate for predicate, help in self.predicates().items() if help and help.inner}
        with self._working():
            prover = Prover(self.database, self.assembly.program)
            narrator = Narrator(prover, self.show, self.gloss, set() if all_steps else inner)
            return narrator.explain(self._atom(text))

    def predicates(self) -> dict[Predicate, Help | None]:
        """Every predicate that can be queried, with its comment if it has one."""
        documented = _documented([*self.workspace.loaded, *self.assembly.files])
        return {
            predicate: documented.get(predicate)
            for predicate in sorted(self._known(self.assembly, self.workspace))
            if not predicate.scope and predicate != CONSTRAINT
        }

    def definition(self, predicate: Predicate) -> Sequence[Statement]:
        """The rules for a predicate."""
        return self.assembly.program.definitions.get(
            self.assembly.aliases.get(predicate, predicate), ()
        )

    # Changes.

    def add(self, text: str) -> list[Statement]:
        """Add rules or facts, and return them with their numbers as `line`."""
        parsed = self._parse(with_full_stop(text))
        # A rule with a pool, such as p(1;2), is parsed into several statements with one number.
        sources = list(dict.fromkeys(statement.source for statement in parsed.statements))
        new = [
            rule._replace(line=self._typed_so_far + 1 + sources.index(rule.source))
            for rule in parsed.statements
        ]
        self.change(self.workspace.with_typed(new, parsed.defines))
        self._typed_so_far += len(sources)
        return new

    def retract(self, what: str | int) -> list[Statement]:
        """Take back a typed rule by its number, or any rule or fact of the user's by its text."""
        if str(what).strip().isdecimal():
            gone = [rule for rule in self.workspace.typed if rule.line == int(what)]
        else:
            written = self._parse(with_full_stop(str(what))).statements
            patterns = {statement.pattern for statement in written}
            gone = [statement for statement in self.retractable() if statement.pattern in patterns]
        if not gone:
            raise RuleError(
                f"nothing to retract as {what}",
                hint="`rules` lists what can be retracted; the data and the shipped rules stay",
            )
        self.change(self.workspace.without(gone))
        return gone

    def load(self, path: StrPath) -> None:
        """Add a file's rules, in place of those that it had before."""
        self.change(self.workspace.with_file(self._read(path)))

    def reload(self) -> None:
        """Read every loaded file again."""
        self.change(self._reread(self.workspace))

    def change(self, workspace: Workspace) -> None:
        """Adopt a workspace, if its rules ground."""
        with self._working():
            assembly = self.assemble(workspace)
            parse.check_defined(workspace.statements, self._known(assembly, workspace))
            self.check(assembly)
        self.workspace, self.assembly = workspace, assembly

    def check(self, assembly: Assembly) -> None:
        """Ground the user's rules, and so raise if any of them is at fault."""
        program = assembly.program
        users_rules = (rule for rule in program.statements if not rule.trusted)
        users_heads = {head for rule in users_rules for head in rule.heads}
        self.database.require(program, users_heads)

    @contextmanager
    def _working(self) -> Iterator[None]:
        """Hold the solver for one request, and tidy it afterwards."""
        with self.database.lock:
            try:
                yield
            except RecursionError:
                raise LimitError("a term is nested too deeply") from None
            self.database.tidy(_MOST_CLUTTER)

    def _known(self, assembly: Assembly, workspace: Workspace) -> set[Predicate]:
        """The predicates that a rule or a query may read."""
        files = [*assembly.files, *workspace.loaded]
        return {
            *assembly.program.definitions,
            *assembly.aliases,
            *self.database.base,
            *workspace.declared,
            *(predicate for file in files for predicate in file.declared),
        }

    def _column(self, predicate: Predicate, index: int) -> list[str]:
        """The values that a predicate has as one of its arguments, as a user would type them."""
        arguments = ",".join("X" if place == index else "_" for place in range(predicate.arity))
        question = Question(["X"], [(predicate, f"({arguments})")])
        (rows,) = self.database.ask(self.assembly.program, [question])
        return sorted(term(self.show(value)) for (value,) in rows)

    def _check_constant(self, parameter: str, value: Value) -> None:
        """Raise if the parameter cannot have this value, and no added rule mentions it."""
        known = self.values_of(parameter)
        if known is None or value in known:
            return
        if not any(term(value) in render(rule.pattern) for rule in self.workspace.statements):
            terms = sorted(map(term, known))
            hint = closest_hint(term(value), terms) or f"there are: {listed(terms)}"
            raise RuleError(f"no {parameter.lower()} is called {term(value)}", hint=hint)

    def _read(self, path: StrPath) -> RuleFile:
        with self.database.lock:
            return self.database.worker.call(parse.parse, read_rules(path), str(path))

    def _reread(self, workspace: Workspace) -> Workspace:
        """The workspace with each loaded file as it now is on disk."""
        for file in workspace.loaded:
            workspace = workspace.with_file(self._read(file.name))
        return workspace

    def _parse(self, text: str) -> RuleFile:
        """Typed rules, with their paths looked up and their constants checked."""
        if len(text) > MOST_CHARACTERS:
            raise LimitError(
                f"more than {MOST_CHARACTERS:,} characters were typed at once",
                hint="put long rules in a file, and load it",
            )
        rules, aliases = self.assembly.program, self.assembly.aliases
        documented = _documented(self.assembly.files)

        def names_of(predicate: Predicate) -> tuple[str, ...]:
            return path_literals.parameters(aliases.get(predicate, predicate), rules, documented)

        try:
            with self.database.lock:
                parsed = self.database.worker.call(parse.parse, text, TYPED)
                looked_up = path_literals.with_paths_looked_up(
                    text, TYPED, names_of, self.is_path, self._check_constant
                )
                if looked_up != text:
                    parsed = self.database.worker.call(parse.parse, looked_up, TYPED)
        except RuleError as error:
            error.file = error.line = None  # the user has just typed it
            raise
        except RecursionError:
            raise LimitError("a term is nested too deeply") from None
        return parsed

    def _clauses(self, text: str) -> list[Clause]:
        """A query taken apart into literals. With a pool, as in p(1;2), it has several readings."""
        statements = self._parse(f":- {query_body(text)}.").statements
        unplaced = [statement._replace(file="", line=0) for statement in statements]
        parse.check_defined(unplaced, self._known(self.assembly, self.workspace))
        return [clause(statement.renamed(self.assembly.aliases)) for statement in statements]

    def _atom(self, text: str) -> Atom:
        """The atom that `why` is asked about. If it has variables, the first that matches."""
        first, *alternatives = self._clauses(text)
        literal, *lookups = first.body  # parsing adds a lookup for each path that was typed
        are_lookups = all(
            lookup.arguments and lookup.arguments[0].startswith(LOOKED_UP) for lookup in lookups
        )
        if alternatives or not literal.predicate or not are_lookups:
            raise RuleError("give one atom, such as verdict(1, g3)")
        has_variables = any(not name.startswith(LOOKED_UP) for name in literal.variables)
        # An atom without variables need not hold, so only its paths are looked up.
        conditions = first.body if has_variables else lookups
        question = Question(literal.arguments, [condition.pattern for condition in conditions])
        (rows,) = self.database.ask(self.assembly.program, [question], limit=1)
        if not rows:
            raise RuleError(
                f"no atom matches {text.strip()}",
                hint="give every argument a value, to see why that atom does not hold",
            )
        return Atom(literal.predicate, rows[0])


def _shown_variables(readings: Sequence[Clause]) -> tuple[str, ...]:
    """The variables that every reading of a query has, but for those that start with `_`."""
    shared = set.intersection(*(set(reading.variables) for reading in readings))
    return tuple(name for name in readings[0].variables if name in shared and name[0] != "_")


def _documented(files: Iterable[RuleFile]) -> dict[Predicate, Help]:
    """Each predicate that has a comment in one of the files, with that comment."""
    return {predicate: help for file in files for predicate, help in file.help.items()}
