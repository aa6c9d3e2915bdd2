"""A deductive database that grounds each predicate when it is first asked for.

The database has *base facts*. Each request brings a `Program` of rules over them, and only what
the request needs is grounded. clingo runs in a child process, the `Worker`, where an `Engine` keeps
what has been grounded. Programs share that work wherever their rules agree (see grounding.py).

>>> from logic.solver.parse import parse
>>> edge, hop = Predicate("edge", 2), Predicate("hop", 2)
>>> database = Database({edge: lambda: ["1,2", "2,3", "3,4"]}, Worker())
>>> program = Program(parse("hop(X, Z) :- edge(X, Y), edge(Y, Z).", "hop.lp").statements)
>>> database.rows(program, hop)
[(1, 3), (2, 4)]
>>> database.ask(program, [Question(terms=["Z"], body=[(hop, "(2,Z)")])])
[[(4,)]]
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from logic.solver.engine import Engine
from logic.solver.grounding import Grounding, GroundNames
from logic.solver.parse import shipped
from logic.solver.program import Facts, Program
from logic.solver.statement import Predicate, RuleFile, RulePattern, render
from logic.solver.terms import Row, Value, term
from logic.solver.worker import Worker

#: clingo frees nothing, and slows as it fills. What it keeps is called clutter here, and one answer
#: counts as 1. A question takes the memory of about 30 answers. A batch of questions takes little,
#: but it slows every later one.
_QUESTION_CLUTTER, _BATCH_CLUTTER = 30, 500
_MOST_CLUTTER = 400_000

#: The shipped rule files that any database has parsed, by name.
_SHIPPED: dict[str, RuleFile] = {}


class GoalMatch(NamedTuple):
    """Terms and the values that they must match. Matching ["X"] with [2] gives X the value 2."""

    terms: Sequence[str] = ()
    values: Sequence[Value] = ()


class Question(NamedTuple):
    """Asks for the values of some terms, in each solution of a rule's body."""

    terms: Sequence[str]
    #: The literals of the body, each as clingo text in pieces, with a `Predicate` for each name.
    body: Sequence[RulePattern]
    goal: GoalMatch = GoalMatch()
    #: Whether it is known to finish, and so runs without limits.
    trusted: bool = False

    def text(self, head: str, name: Callable[[Predicate], str]) -> str:
        """A rule that derives an atom of `head` for each answer.

        The goal's values go in as a fact: `head'(2). head(Z) :- head'(X); hop(X,Z).` The body's
        literals then read the same in every such question, and clingo uses again the indexes that
        it has built for them.
        """
        terms, values = ",".join(self.goal.terms), ",".join(map(term, self.goal.values))
        body = [f"{head}'({terms})", *(render(pattern, name) for pattern in self.body)]
        return f"{head}'({values}). {head}({','.join(self.terms)}) :- {'; '.join(body)}."


class Database:
    """Base facts, and whatever programs have derived from them so far.

    If the worker is ended, at a limit or by Ctrl-C, the next question grounds what it needs anew.
    """

    def __init__(self, base: Facts, worker: Worker) -> None:
        self.base = base
        self.worker = worker
        #: Held for each request. Hold it to make several in a row.
        self.lock = threading.RLock()
        self._grounding = Grounding(worker)

    def shipped(self, name: str) -> RuleFile:
        """One of kanlog's rule files, such as "kan.lp". The worker parses it."""
        if name not in _SHIPPED:
            with self.lock, self.worker.unlimited():
                _SHIPPED[name] = self.worker.call(shipped, name)
        return _SHIPPED[name]

    @contextmanager
    def parsing_meanwhile(self, names: Iterable[str]) -> Iterator[None]:
        """Have the worker parse some of kanlog's rule files while a block does without it."""
        with self.lock, self.worker.unlimited():
            missing = [name for name in names if name not in _SHIPPED]
            await_files = self.worker.begin(_parse_shipped, missing)
            try:
                yield
            except BaseException:
                self.worker.stop()  # or its answer would be taken for that of the next request
                raise
            _SHIPPED.update(await_files())

    def rows(self, program: Program, predicate: Predicate, limit: int | None = None) -> list[Row]:
        """The arguments of the predicate's atoms."""
        with self.lock:
            name = self.require(program, [predicate])[predicate]
            with self.worker.unlimited():
                return self.worker.on_engine(Engine.rows, name, predicate.arity, limit)

    def texts(self, program: Program, predicate: Predicate) -> list[str]:
        """Each atom's arguments as clingo text, which is quicker to read than nested terms."""
        with self.lock:
            name = self.require(program, [predicate])[predicate]
            with self.worker.unlimited():
                return self.worker.on_engine(Engine.texts, name, predicate.arity)

    def derive(self, program: Program, facts: Facts, predicate: Predicate) -> list[str]:
        """Like `texts`, but from these facts alone, and in an Engine that is then thrown away.

        The facts take the place of any rules for their predicates. No limits apply, so the program
        must be one of kanlog's own.
        """
        program = Program(rule for rule in program.statements if rule.heads.isdisjoint(facts))
        needed = program.needs(predicate)
        given = {base: write() for base, write in facts.items() if base in needed}
        # A predicate's scope is the file to which it is private. A public one has "", sorted first.
        scopes = sorted({"", *(used.scope for used in needed)})

        def name(used: Predicate) -> str:
            """Primes keep the private predicates of different files apart."""
            return used.name + "'" * scopes.index(used.scope)

        text = "\n".join(render(rule.pattern, name) for rule in program.slice([predicate]))
        goal = Predicate(name(predicate), predicate.arity)
        with self.lock, self.worker.unlimited():
            return self.worker.call(_derive, given, text, goal)

    def ask(
        self, program: Program, questions: Sequence[Question], limit: int | None = None
    ) -> list[list[Row]]:
        """At most `limit` answers to each question, all grounded in one step."""
        if not questions:
            return []
        pieces = (piece for question in questions for pattern in question.body for piece in pattern)
        asked = {piece for piece in pieces if isinstance(piece, Predicate)}
        with self.lock:
            names = self.require(program, asked)
            heads = [
                Predicate(self._grounding.fresh_name("answer"), len(question.terms))
                for question in questions
            ]
            text = "\n".join(
                question.text(head.name, lambda predicate: names[predicate])
                for question, head in zip(questions, heads, strict=True)
            )
            with self.worker.limited_if(not all(question.trusted for question in questions)):
                answers = self.worker.on_engine(_answer, text, heads, limit)
            self._grounding.clutter += _BATCH_CLUTTER
            self._grounding.clutter += sum(_QUESTION_CLUTTER + len(rows) for rows in answers)
            return answers

    def require(self, program: Program, goals: Iterable[Predicate]) -> GroundNames:
        """Ground what the goals need, and give the name that each predicate has in the Engine."""
        with self.lock:
            self.worker.start()
            if self._grounding.worker_starts != self.worker.starts:  # a new process is empty
                self._grounding = Grounding(self.worker)
            return self._grounding.require(program, goals, self.base)

    def tidy(self, most_clutter: int = _MOST_CLUTTER) -> None:
        """Restart if much has been grounded: clingo frees nothing, and slows with each step."""
        with self.lock:
            if self._grounding.clutter > most_clutter:
                self.restart()

    def clear(self, most_clutter: int) -> None:
        """Like `tidy`, but keep the process. That is quicker, but its symbols stay in memory."""
        with self.lock:
            if self._grounding.clutter > most_clutter and self.worker.running:
                self.worker.on_engine(Engine.reset)
                self._grounding = Grounding(self.worker)

    def restart(self) -> None:
        """Give back all memory. What is needed later is grounded again."""
        with self.lock:
            self.worker.stop()
            self._grounding = Grounding(self.worker)


def _parse_shipped(names: Iterable[str]) -> dict[str, RuleFile]:
    return {name: shipped(name) for name in names}


def _derive(facts: Mapping[Predicate, str | list[str]], rules: str, goal: Predicate) -> list[str]:
    """The part of `Database.derive` that runs in the worker."""
    engine = Engine()
    for predicate, given in facts.items():
        if isinstance(given, str):
            engine.ground(given)
        else:
            engine.load(predicate.name, predicate.arity, given)
    engine.ground(rules)
    return engine.texts(goal.name, goal.arity)


def _answer(
    engine: Engine, text: str, heads: Sequence[Predicate], limit: int | None
) -> list[list[Row]]:
    """The part of `Database.ask` that runs in the worker."""
    engine.ground(text)
    return [engine.rows(head.name, head.arity, limit) for head in heads]
