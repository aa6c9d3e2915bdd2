"""A deductive database that grounds each predicate when it is first asked for.

Many programs share one clingo Control. A predicate is renamed after the rules that it depends on,
so programs stay apart where they differ and share the work where they agree: `arg` and `arg+tau`
compare their templates once.
"""

from __future__ import annotations

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import count
from typing import NamedTuple

from logic.errors import KanlogError, LimitError, RuleError
from logic.solver.engine import Engine
from logic.solver.parse import shipped
from logic.solver.statement import Pattern, Predicate, RuleFile, Statement, copy_rule, render
from logic.solver.terms import Row, Value, facts, term
from logic.solver.worker import Worker

#: For each base predicate, a function that is called only if its facts are needed. It gives them as
#: clingo text, or as a list with the text of each fact's arguments, which loads faster.
Facts = Mapping[Predicate, Callable[[], str | list[str]]]

# What the solver keeps for good, roughly, in answers.
_QUESTION_CLUTTER, _RULES_CLUTTER, _MOST_CLUTTER = 500, 10_000, 400_000

_SHIPPED: dict[str, RuleFile] = {}
_REMARK = re.compile(r"<block>:(\d+):[-\d:]+ \w+: (.*)", re.DOTALL)


class Program:
    """Statements, indexed by what they define.

    Its own `facts` take the place of the database's. Programs share what they derive from these
    only if the functions that give them are equal.
    """

    def __init__(self, statements: Iterable[Statement], facts: Facts | None = None) -> None:
        self.facts = facts or {}
        self.statements = tuple(statements)
        definitions = defaultdict(list)
        self._uses: dict[Predicate, set[Predicate]] = defaultdict(set)
        for statement in self.statements:
            for head in statement.heads:
                definitions[head].append(statement)
                self._uses[head] |= statement.reads | statement.heads
        self.definitions = {head: tuple(rules) for head, rules in definitions.items()}
        self._needs: dict[Predicate, frozenset[Predicate]] = {}

    def needs(self, predicate: Predicate) -> frozenset[Predicate]:
        """The predicate and all that it depends on."""
        if predicate not in self._needs:
            found, pending = {predicate}, [predicate]
            while pending:
                new = self._uses.get(pending.pop(), set()) - found
                found |= new
                pending += new
            self._needs[predicate] = frozenset(found)
        return self._needs[predicate]

    def slice(self, goals: Iterable[Predicate]) -> list[Statement]:
        """The statements on which some goal depends."""
        needed = set().union(*map(self.needs, goals))
        return [statement for statement in self.statements if statement.heads & needed]

    def copied(self, predicate: Predicate) -> Predicate | None:
        """The other predicate, if this one's only rule is like `p(A, B) :- q(A, B).`"""
        match [rule.pattern for rule in self.definitions.get(predicate, ())]:
            case [("", _, str(head), Predicate() as source, str(body))]:
                variables = body[1:-2].split(",")
                distinct = {name for name in variables if name.isalpha() and name[0].isupper()}
                if head == f"{body[:-1]} :- " and len(distinct) == len(variables):
                    return source
        return None

    def is_open(self, statement: Statement) -> bool:
        """Whether grounding alone may leave a statement undecided."""
        return not statement.normal or any(
            statement.heads & self.needs(tested) for tested in statement.tests
        )


class Question(NamedTuple):
    """Terms to report for each solution of a rule body."""

    terms: Sequence[str]
    body: Sequence[Pattern]
    #: Terms that must match these values. They go in as a fact, so clingo reuses its indexes.
    goal: tuple[Sequence[str], Sequence[Value]] = ((), ())
    trusted: bool = False

    def text(self, head: str, name: Callable[[Predicate], str]) -> str:
        terms, values = ",".join(self.goal[0]), ",".join(map(term, self.goal[1]))
        body = [f"{head}'({terms})", *(render(pattern, name) for pattern in self.body)]
        return f"{head}'({values}). {head}({','.join(self.terms)}) :- {'; '.join(body)}."


class Database:
    """Base facts, and whatever programs have derived from them so far.

    If the worker is ended, at a limit or by Ctrl-C, the next question grounds what it needs anew.
    """

    def __init__(self, base: Facts, worker: Worker) -> None:
        self.base = base
        self.worker = worker
        self.lock = threading.RLock()
        self._forget()

    def shipped(self, name: str) -> RuleFile:
        """One of our rule files. The worker parses it."""
        if name not in _SHIPPED:
            with self.lock, self.worker.unlimited():
                _SHIPPED[name] = self.worker.call(shipped, name)
        return _SHIPPED[name]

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
        """As `texts`, from these facts alone, and keeping nothing. For our own rules only.

        The facts take the place of any rules for their predicates.
        """
        program = Program(rule for rule in program.statements if rule.heads.isdisjoint(facts))
        needed, rules = program.needs(predicate), program.slice([predicate])
        given = {(p.name, p.arity): facts[p]() for p in facts if p in needed}
        scopes = sorted({p.scope for p in needed})  # the first is that of public predicates

        def name(p: Predicate) -> str:
            return p.name + "'" * scopes.index(p.scope)

        text = "\n".join(render(rule.pattern, name) for rule in rules)
        with self.lock, self.worker.unlimited():
            return self.worker.call(_derive, given, text, predicate)

    def ask(
        self, program: Program, questions: Sequence[Question], limit: int | None = None
    ) -> list[list[Row]]:
        """At most `limit` answers to each question, all grounded in one step."""
        if not questions:
            return []
        pieces = (piece for question in questions for pattern in question.body for piece in pattern)
        with self.lock:
            names = self.require(program, {p for p in pieces if isinstance(p, Predicate)})
            heads = [(f"q{next(self._counter)}", len(question.terms)) for question in questions]
            text = "\n".join(
                question.text(head, names.__getitem__)
                for question, (head, _) in zip(questions, heads, strict=True)
            )
            with self._limited(not all(question.trusted for question in questions)):
                answers = self.worker.on_engine(_answer, text, heads, limit)
            self._clutter += _QUESTION_CLUTTER + sum(map(len, answers))
            return answers

    def require(self, program: Program, goals: Iterable[Predicate]) -> dict[Predicate, str]:
        """Ground what the goals need, and give the name that each predicate has in the Engine."""
        with self.lock:
            self.worker.start()
            if self._start != self.worker.starts:
                self._forget()
            needed = sorted(set().union(*map(program.needs, goals)))
            base = {p for p in needed if p in self.base and p not in program.facts}
            for predicate in sorted(base - self._loaded):
                self._load(predicate, predicate.name, self.base[predicate]())
                self._loaded.add(predicate)
            keys = self._keys(program, needed, base)
            missing = {p for p, key in keys.items() if key not in self._names}
            names = {p: p.name for p in needed}
            names |= {p: self._names.get(key) or self._fresh(p) for p, key in keys.items()}
            for predicate in sorted(missing & program.facts.keys()):
                self._load(predicate, names[predicate], program.facts[predicate]())
            derived = missing - base - program.facts.keys()
            for copy in sorted(derived, key=lambda p: len(program.needs(p))):  # sources first
                source = program.copied(copy)
                if source and copy not in program.needs(source):  # it needs no atoms of its own
                    names[copy] = self._names[keys[copy]] = names[source]
                    missing.remove(copy)
            statements = [s for s in program.statements if s.heads & missing]
            undecided = {head for s in statements if program.is_open(s) for head in s.heads}
            undecided = {p for p in missing if program.needs(p) & undecided}
            self._ground([s for s in statements if not s.heads & undecided], names)
            if undecided:
                self._solve(program, [s for s in statements if s.heads & undecided], names)
            self._names |= {keys[p]: names[p] for p in missing}
            return names

    def tidy(self, most_clutter: int = _MOST_CLUTTER) -> None:
        """Restart if much has been grounded: clingo frees nothing, and slows with each step."""
        with self.lock:
            if self._clutter > most_clutter:
                self.restart()

    def clear(self, most_clutter: int) -> None:
        """As `tidy`, in the same process. That is quicker, but its symbols stay in memory."""
        with self.lock:
            if self._clutter > most_clutter and self.worker.running:
                self.worker.on_engine(Engine.reset)
                self._forget()

    def restart(self) -> None:
        """Give back all memory. What is needed later is grounded again."""
        with self.lock:
            self.worker.stop()
            self._forget()

    def _forget(self) -> None:
        self._start = self.worker.starts
        self._loaded: set[Predicate] = set()
        self._definitions: dict[object, int] = {}
        self._names: dict[object, str] = {}
        self._counter = count()
        self._clutter = 0

    def _fresh(self, predicate: Predicate) -> str:
        return f"k{next(self._counter)}_{predicate.name}"

    def _keys(
        self, program: Program, needed: Sequence[Predicate], base: set[Predicate]
    ) -> dict[Predicate, object]:
        """For all but pure base predicates, a key that is equal when the rules behind it are."""
        known, rules, own = self._definitions, program.definitions, program.facts
        numbers = {
            p: known.setdefault((rules.get(p), own.get(p)), len(known))
            for p in needed
            if p in rules or p in own
        }
        return {
            p: (p, frozenset(map(numbers.get, program.needs(p))))
            for p in needed
            if p in numbers or p not in base
        }

    def _load(self, predicate: Predicate, name: str, given: str | list[str]) -> None:
        with self.worker.unlimited():
            if isinstance(given, str):
                self.worker.on_engine(Engine.ground, given)
            elif given:
                self.worker.on_engine(Engine.load, name, predicate.arity, given)

    def _ground(self, statements: Sequence[Statement], names: Mapping[Predicate, str]) -> None:
        if not statements:
            return
        lines = [render(statement.pattern, names.__getitem__) for statement in statements]
        for head in {head for s in statements for head in s.heads if head in self.base}:
            renamed = head._replace(name=names[head])  # rules add to the facts
            lines.append(render(copy_rule(renamed, head).pattern))
        self._clutter += _RULES_CLUTTER
        with self._running(statements):
            remarks = self.worker.on_engine(Engine.ground, "\n".join(lines))
        # clingo drops an instance such as "agent"+1 and goes on, which would hide a wrong result.
        for remark in filter(None, map(_REMARK.match, remarks)):
            at = statements[int(remark[1]) - 1]
            raise RuleError(" ".join(remark[2].split()), file=at.file, line=at.line)

    def _solve(
        self, program: Program, statements: Sequence[Statement], names: Mapping[Predicate, str]
    ) -> None:
        """Turn the one answer set of some statements into facts."""
        heads = sorted({head for statement in statements for head in statement.heads})
        fresh = {names[head]: self._fresh(head) for head in heads}
        scratch = {predicate: fresh.get(name, name) for predicate, name in names.items()}
        try:
            self._ground(statements, scratch)
            with self._running(statements):
                models = self.worker.on_engine(
                    Engine.answer_sets, [(scratch[head], head.arity) for head in heads], 2
                )
            if len(models) != 1:
                raise _not_one_answer_set(len(models), list(filter(program.is_open, statements)))
        except KanlogError:
            self.worker.stop()  # the Control would carry these statements into every later solve
            raise
        text = "".join(
            facts(names[head], rows) for head, rows in zip(heads, models[0], strict=True)
        )
        with self.worker.unlimited():
            self.worker.on_engine(Engine.ground, text)

    def _limited(self, limited: bool) -> AbstractContextManager[None]:
        return nullcontext() if limited else self.worker.unlimited()

    @contextmanager
    def _running(self, statements: Sequence[Statement]) -> Iterator[None]:
        """Apply the limits if a user wrote any of the statements, and blame the likeliest one."""
        untrusted = [statement for statement in statements if not statement.trusted]
        try:
            with self._limited(bool(untrusted)):
                yield
        except LimitError as error:
            recursive = [s for s in untrusted if s.heads & s.reads]
            if untrusted:
                error.file = (recursive or untrusted)[0].file
                error.line = recursive[0].line if len(recursive) == 1 else None
            raise
        except RuleError:
            self.worker.stop()  # a Control is unusable after an error
            raise


def _derive(
    facts: Mapping[tuple[str, int], str | list[str]], rules: str, predicate: Predicate
) -> list[str]:
    engine = Engine()
    for (name, arity), rows in facts.items():
        engine.ground(rows) if isinstance(rows, str) else engine.load(name, arity, rows)
    engine.ground(rules)
    return engine.texts(predicate.name, predicate.arity)


def _answer(
    engine: Engine, text: str, heads: Sequence[tuple[str, int]], limit: int | None
) -> list[list[Row]]:
    engine.ground(text)
    return [engine.rows(name, arity, limit) for name, arity in heads]


def _not_one_answer_set(models: int, suspects: Sequence[Statement]) -> RuleError:
    chooses = [s for s in suspects if not render(s.pattern).startswith("#false")]
    constrains = [s for s in suspects if s not in chooses]
    first, *others = (chooses if models else constrains) or suspects
    also = f" (or line {', '.join(str(s.line) for s in others[:5])})" if others else ""
    return RuleError(
        "the rules have several answer sets" if models else "the rules have no answer set",
        file=first.file,
        line=first.line,
        hint=f"they must have exactly one; look at this rule{also}: {first.source}",
    )
