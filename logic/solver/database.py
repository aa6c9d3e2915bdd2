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
from logic.solver.statement import Predicate, RuleFile, RulePattern, Statement, copy_rule, render
from logic.solver.terms import Row, Value, facts, term
from logic.solver.worker import Worker

#: For each base predicate, a function that is called only if its facts are needed. It gives them as
#: clingo text, or as a list with the text of each fact's arguments, which loads faster.
Facts = Mapping[Predicate, Callable[[], str | list[str]]]

#: clingo frees nothing, and slows as it fills. What it keeps is called clutter here, and is
#: estimated in answers: each question and each batch of rules counts as so many.
_QUESTION_CLUTTER, _RULES_CLUTTER = 500, 10_000
_MOST_CLUTTER = 400_000

#: The shipped rule files that any database has parsed, by name.
_SHIPPED: dict[str, RuleFile] = {}
#: What clingo says of a line of the text that it grounds.
_REMARK = re.compile(r"<block>:(?P<line>\d+):[-\d:]+ \w+: (?P<text>.*)", re.DOTALL)

#: Tells one meaning of a predicate from another: the predicate, with a number for the definition
#: of each predicate that it depends on. Programs in which this is equal derive the same atoms.
_Meaning = tuple[Predicate, frozenset[int | None]]


class Program:
    """Statements, indexed by what they define.

    A program may bring `facts`, which take the place of the database's for those predicates. Two
    programs share what they derive from such facts only if the functions that give them are equal.
    """

    def __init__(self, statements: Iterable[Statement], facts: Facts | None = None) -> None:
        self.facts = facts or {}
        self.statements = tuple(statements)
        definitions = defaultdict(list)
        #: For each predicate, all that occur in its rules.
        self._uses: dict[Predicate, set[Predicate]] = defaultdict(set)
        for statement in self.statements:
            for head in statement.heads:
                definitions[head].append(statement)
                self._uses[head] |= statement.reads | statement.heads
        #: For each predicate, the statements that may derive it.
        self.definitions = {head: tuple(rules) for head, rules in definitions.items()}
        self._needs: dict[Predicate, frozenset[Predicate]] = {}

    def needs(self, predicate: Predicate) -> frozenset[Predicate]:
        """The predicate and all that it depends on."""
        if predicate not in self._needs:
            reached, pending = {predicate}, [predicate]
            while pending:
                new = self._uses.get(pending.pop(), set()) - reached
                reached |= new
                pending += new
            self._needs[predicate] = frozenset(reached)
        return self._needs[predicate]

    def slice(self, goals: Iterable[Predicate]) -> list[Statement]:
        """The statements on which some goal depends."""
        needed = set().union(*map(self.needs, goals))
        return [statement for statement in self.statements if statement.heads & needed]

    def source_of_copy(self, predicate: Predicate) -> Predicate | None:
        """`q`, if the predicate's only rule is like `p(A, B) :- q(A, B).` Otherwise None."""
        # A pattern is a rule's text, cut at its predicates: "", p, "(A,B) :- ", q, "(A,B).".
        match [rule.pattern for rule in self.definitions.get(predicate, ())]:
            case [("", _, str(after_head), Predicate() as source, str(after_source))]:
                arguments = after_source.removesuffix(".")
                names = arguments[1:-1].split(",")
                variables = {name for name in names if name.isalpha() and name[0].isupper()}
                if after_head == f"{arguments} :- " and len(variables) == len(names):
                    return source
        return None

    def is_open(self, statement: Statement) -> bool:
        """Whether grounding alone may leave a statement undecided.

        That is so for a choice, a disjunction or a constraint, and for recursion through `not` or
        through an aggregate. `tests` are the predicates that a statement reads in those two ways.
        """
        return not statement.normal or any(
            statement.heads & self.needs(tested) for tested in statement.tests
        )


class GoalMatch(NamedTuple):
    """Terms, which may hold variables, and the values that they must match."""

    terms: Sequence[str] = ()
    values: Sequence[Value] = ()


class Question(NamedTuple):
    """Asks for the values of some terms, in each solution of a rule's body."""

    terms: Sequence[str]
    #: The literals of the body.
    body: Sequence[RulePattern]
    goal: GoalMatch = GoalMatch()
    #: Whether it is known to finish, and so runs without limits.
    trusted: bool = False

    def text(self, head: str, name: Callable[[Predicate], str]) -> str:
        """A rule that derives an atom of `head` for each answer.

        The goal's values go in as a fact of `head'`. The body's literals then read the same in
        every such question, and clingo uses again the indexes that it has built for them.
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
        self._forget()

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
        """Like `texts`, but from these facts alone, and in a Control that is then thrown away.

        The facts take the place of any rules for their predicates. No limits apply, so the program
        must be one of kanlog's own.
        """
        program = Program(rule for rule in program.statements if rule.heads.isdisjoint(facts))
        needed = program.needs(predicate)
        rows = {base: give() for base, give in facts.items() if base in needed}
        scopes = sorted({used.scope for used in needed})  # that of public predicates, "", is first

        def name(used: Predicate) -> str:
            """Primes keep the private predicates of different files apart."""
            return used.name + "'" * scopes.index(used.scope)

        text = "\n".join(render(rule.pattern, name) for rule in program.slice([predicate]))
        with self.lock, self.worker.unlimited():
            return self.worker.call(_derive, rows, text, predicate)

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
                Predicate(f"q{next(self._counter)}", len(question.terms)) for question in questions
            ]
            text = "\n".join(
                question.text(head.name, lambda predicate: names[predicate])
                for question, head in zip(questions, heads, strict=True)
            )
            with self._limited(not all(question.trusted for question in questions)):
                answers = self.worker.on_engine(_answer, text, heads, limit)
            self._clutter += _QUESTION_CLUTTER + sum(map(len, answers))
            return answers

    def require(self, program: Program, goals: Iterable[Predicate]) -> dict[Predicate, str]:
        """Ground what the goals need, and give the name that each predicate has in the Engine."""
        with self.lock:
            self.worker.start()
            if self._worker_starts != self.worker.starts:  # a new process has none of it
                self._forget()
            needed = sorted(set().union(*map(program.needs, goals)))
            base = (self.base.keys() - program.facts.keys()) & set(needed)
            for predicate in sorted(base - self._loaded):
                self._load(predicate, predicate.name, self.base[predicate]())
                self._loaded.add(predicate)

            # A base predicate without rules keeps its name. Any other is named after its meaning.
            meanings = self._meanings(program, needed, base)
            names = {predicate: predicate.name for predicate in needed}
            missing = set()
            for predicate, meaning in meanings.items():
                if meaning in self._names:
                    names[predicate] = self._names[meaning]
                else:
                    names[predicate] = self._fresh_name(predicate)
                    missing.add(predicate)

            for predicate in sorted(missing & program.facts.keys()):
                self._load(predicate, names[predicate], program.facts[predicate]())
            copies = _copies(program, missing - base - program.facts.keys())
            # A copy shares its source's atoms, which saves 15% of the memory on a treebank.
            for copy, source in copies.items():
                names[copy] = names[source]
            self._ground_rules_for(missing - copies.keys(), program, names)
            self._names |= {meanings[predicate]: names[predicate] for predicate in missing}
            return names

    def tidy(self, most_clutter: int = _MOST_CLUTTER) -> None:
        """Restart if much has been grounded: clingo frees nothing, and slows with each step."""
        with self.lock:
            if self._clutter > most_clutter:
                self.restart()

    def clear(self, most_clutter: int) -> None:
        """Like `tidy`, but keep the process. That is quicker, but its symbols stay in memory."""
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
        """Record that the Engine is empty."""
        self._worker_starts = self.worker.starts
        #: The base predicates whose facts it has.
        self._loaded: set[Predicate] = set()
        #: A number for each distinct definition: a predicate's rules and a program's facts.
        self._definition_numbers: dict[object, int] = {}
        #: What it has derived, and under which name.
        self._names: dict[_Meaning, str] = {}
        self._counter = count()
        self._clutter = 0

    def _fresh_name(self, predicate: Predicate) -> str:
        return f"k{next(self._counter)}_{predicate.name}"

    def _meanings(
        self, program: Program, needed: Sequence[Predicate], base: set[Predicate]
    ) -> dict[Predicate, _Meaning]:
        """The meaning of each needed predicate, but for the base predicates that have no rules."""
        known, numbers = self._definition_numbers, {}
        for predicate in needed:
            rules, give_facts = program.definitions.get(predicate), program.facts.get(predicate)
            if rules or give_facts:
                numbers[predicate] = known.setdefault((rules, give_facts), len(known))
        return {
            predicate: (predicate, frozenset(map(numbers.get, program.needs(predicate))))
            for predicate in needed
            if predicate in numbers or predicate not in base
        }

    def _ground_rules_for(
        self, predicates: set[Predicate], program: Program, names: Mapping[Predicate, str]
    ) -> None:
        """Ground the rules that grounding decides, and solve those that depend on an open one."""
        rules = [rule for rule in program.statements if rule.heads & predicates]
        open_heads = {head for rule in rules if program.is_open(rule) for head in rule.heads}
        undecided = {head for head in predicates if program.needs(head) & open_heads}
        self._ground([rule for rule in rules if not rule.heads & undecided], names)
        if undecided:
            self._solve(program, [rule for rule in rules if rule.heads & undecided], names)

    def _load(self, predicate: Predicate, name: str, given: str | list[str]) -> None:
        with self.worker.unlimited():
            if isinstance(given, str):
                self.worker.on_engine(Engine.ground, given)
            elif given:
                self.worker.on_engine(Engine.load, name, predicate.arity, given)

    def _ground(self, statements: Sequence[Statement], names: Mapping[Predicate, str]) -> None:
        if not statements:
            return
        lines = [render(rule.pattern, lambda predicate: names[predicate]) for rule in statements]
        heads = {head for rule in statements for head in rule.heads}
        for head in heads & self.base.keys():  # rules for a base predicate add to its facts
            lines.append(render(copy_rule(head._replace(name=names[head]), head).pattern))
        self._clutter += _RULES_CLUTTER
        with self._running(statements):
            remarks = self.worker.on_engine(Engine.ground, "\n".join(lines))
        # clingo drops an instance such as "agent"+1 and goes on, which would hide a wrong result.
        for remark in filter(None, map(_REMARK.match, remarks)):
            rule = statements[int(remark["line"]) - 1]
            raise RuleError(" ".join(remark["text"].split()), file=rule.file, line=rule.line)

    def _solve(
        self, program: Program, statements: Sequence[Statement], names: Mapping[Predicate, str]
    ) -> None:
        """Turn the one answer set of some statements into facts.

        The statements are grounded under scratch names, so that their real names have only facts.
        """
        heads = sorted({head for statement in statements for head in statement.heads})
        scratch_name = {names[head]: self._fresh_name(head) for head in heads}
        scratch = {predicate: scratch_name.get(name, name) for predicate, name in names.items()}
        try:
            self._ground(statements, scratch)
            with self._running(statements):
                wanted = [(scratch[head], head.arity) for head in heads]
                answer_sets = self.worker.on_engine(Engine.answer_sets, wanted, most=2)
            if len(answer_sets) != 1:
                suspects = list(filter(program.is_open, statements))
                raise _not_one_answer_set(len(answer_sets), suspects)
        except KanlogError:
            self.worker.stop()  # the Control would carry these statements into every later solve
            raise
        text = "".join(
            facts(names[head], rows) for head, rows in zip(heads, answer_sets[0], strict=True)
        )
        with self.worker.unlimited():
            self.worker.on_engine(Engine.ground, text)

    def _limited(self, limited: bool) -> AbstractContextManager[None]:
        return nullcontext() if limited else self.worker.unlimited()

    @contextmanager
    def _running(self, statements: Sequence[Statement]) -> Iterator[None]:
        """Apply the limits if a user wrote any of the statements, and blame the likeliest one.

        A recursive rule is the likeliest to run without end.
        """
        untrusted = [statement for statement in statements if not statement.trusted]
        try:
            with self._limited(bool(untrusted)):
                yield
        except LimitError as error:
            recursive = [rule for rule in untrusted if rule.heads & rule.reads]
            if untrusted:
                error.file = (recursive or untrusted)[0].file
                error.line = recursive[0].line if len(recursive) == 1 else None
            raise
        except RuleError:
            self.worker.stop()  # a Control is unusable after an error
            raise


def _copies(program: Program, predicates: Iterable[Predicate]) -> dict[Predicate, Predicate]:
    """The predicates that only copy another, each with its source. Sources come first."""
    sources = {}
    for predicate in sorted(predicates, key=lambda predicate: len(program.needs(predicate))):
        source = program.source_of_copy(predicate)
        if source and predicate not in program.needs(source):
            sources[predicate] = source
    return sources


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


def _not_one_answer_set(answer_sets: int, suspects: Sequence[Statement]) -> RuleError:
    """Several answer sets are blamed on a choice, and none on a constraint, if there is one."""
    constraints = [rule for rule in suspects if render(rule.pattern).startswith("#false")]
    choices = [rule for rule in suspects if rule not in constraints]
    first, *others = (choices if answer_sets else constraints) or suspects
    also = f" (or line {', '.join(str(rule.line) for rule in others[:5])})" if others else ""
    return RuleError(
        "the rules have several answer sets" if answer_sets else "the rules have no answer set",
        file=first.file,
        line=first.line,
        hint=f"they must have exactly one; look at this rule{also}: {first.source}",
    )
