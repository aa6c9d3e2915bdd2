"""What one clingo process has grounded so far, and the grounding of more.

Many programs share that process, and two of them may give one predicate different rules. So each
derived predicate is renamed after its *meaning*: its own rules and all that they depend on.

    first program       second program      names in clingo
    b(X) :- a(X), X>1.  b(X) :- a(X), X>1.  k0_b in both, so it is grounded once
    c(X) :- b(X), X>2.  c(X) :- b(X), X>3.  k1_c in the first, and k2_c in the second

A *base* predicate, such as `a`, has facts from the database. It keeps its name unless a program
gives it rules too. Whatever is grounded ends as bare facts, which later steps read. Rules that
grounding leaves undecided, such as choices, are solved, and their one answer set becomes facts.

kanlog's own rules are *trusted* to finish. A user's run under the worker's limits.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count

from logic.errors import KanlogError, LimitError, RuleError
from logic.solver.engine import Engine
from logic.solver.program import Facts, Program
from logic.solver.statement import Predicate, Statement, copy_rule, render
from logic.solver.terms import facts
from logic.solver.worker import Worker

#: What one batch of rules adds to `Grounding.clutter`.
_RULES_CLUTTER = 10_000
#: What clingo says of a line of the text that it grounds.
_REMARK = re.compile(r"<block>:(?P<line>\d+):[-\d:]+ \w+: (?P<text>.*)", re.DOTALL)

#: A predicate, with the number of the definition of each predicate that it depends on. None stands
#: for those that have no definition. Programs in which this is equal derive the same atoms.
_Meaning = tuple[Predicate, frozenset[int | None]]
#: What each predicate of one program is called in clingo.
GroundNames = Mapping[Predicate, str]


class Grounding:
    """A record of what is in a worker's `Engine`. It starts empty, and ends with that Engine."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        #: The worker's count of starts, which tells whether it still has the same process.
        self.worker_starts = worker.starts
        #: An estimate of how much clingo holds, where one answer to a question is 1. clingo frees
        #: nothing, so the database starts afresh once this is large.
        self.clutter = 0
        #: The base predicates whose facts are loaded.
        self._loaded: set[Predicate] = set()
        #: A number for each distinct definition: a predicate's rules, and its facts in a program.
        self._definition_numbers: dict[object, int] = {}
        #: Each meaning that has been derived, with the name that its atoms have.
        self._names: dict[_Meaning, str] = {}
        self._counter = count()

    def fresh_name(self, stem: str) -> str:
        """A name such as k7_stem, which no predicate in the Engine has yet."""
        return f"k{next(self._counter)}_{stem}"

    def require(self, program: Program, goals: Iterable[Predicate], base: Facts) -> GroundNames:
        """Ground what the goals need, unless it is there already, and give all their names."""
        needed = sorted(set().union(*map(program.needs, goals)))
        from_base = (base.keys() - program.facts.keys()) & set(needed)
        for predicate in sorted(from_base - self._loaded):
            self._load(predicate, predicate.name, base[predicate]())
            self._loaded.add(predicate)

        meanings = self._meanings(program, needed, from_base)
        names = {predicate: predicate.name for predicate in needed}
        missing = set()
        for predicate, meaning in meanings.items():
            if meaning in self._names:
                names[predicate] = self._names[meaning]
            else:
                names[predicate] = self.fresh_name(predicate.name)
                missing.add(predicate)

        for predicate in sorted(missing & program.facts.keys()):
            self._load(predicate, names[predicate], program.facts[predicate]())
        copies = _copies(program, missing - from_base - program.facts.keys())
        # A copy shares its source's atoms, which saves 15% of the memory on a treebank.
        for copy, source in copies.items():
            names[copy] = names[source]
        self._derive(missing - copies.keys(), program, names, base)
        self._names |= {meanings[predicate]: names[predicate] for predicate in missing}
        return names

    def _meanings(
        self, program: Program, needed: Sequence[Predicate], from_base: set[Predicate]
    ) -> dict[Predicate, _Meaning]:
        """The meaning of each needed predicate, but for the base predicates that have no rules."""
        numbers = self._definition_numbers
        number_of = {}
        for predicate in needed:
            definition = program.definitions.get(predicate), program.facts.get(predicate)
            if any(definition):
                number_of[predicate] = numbers.setdefault(definition, len(numbers))
        return {
            predicate: (predicate, frozenset(map(number_of.get, program.needs(predicate))))
            for predicate in needed
            if predicate in number_of or predicate not in from_base
        }

    def _load(self, predicate: Predicate, name: str, given: str | list[str]) -> None:
        """Add facts, in either of the forms that `Facts` allows."""
        with self._worker.unlimited():
            if isinstance(given, str):
                self._worker.on_engine(Engine.ground, given)
            elif given:
                self._worker.on_engine(Engine.load, name, predicate.arity, given)

    def _derive(
        self, predicates: set[Predicate], program: Program, names: GroundNames, base: Facts
    ) -> None:
        """Ground the rules of some predicates, and solve those that grounding cannot decide."""
        rules = [rule for rule in program.statements if rule.heads & predicates]
        open_heads = {head for rule in rules if program.is_open(rule) for head in rule.heads}
        undecided = {head for head in predicates if program.needs(head) & open_heads}
        self._ground([rule for rule in rules if not rule.heads & undecided], names, base)
        if undecided:
            self._solve(program, [rule for rule in rules if rule.heads & undecided], names, base)

    def _ground(self, rules: Sequence[Statement], names: GroundNames, base: Facts) -> None:
        """Ground rules, one to a line, so that a line in clingo's remarks tells the rule."""
        if not rules:
            return
        lines = [render(rule.pattern, lambda predicate: names[predicate]) for rule in rules]
        heads = {head for rule in rules for head in rule.heads}
        for head in heads & base.keys():  # rules for a base predicate add to its facts
            lines.append(render(copy_rule(head._replace(name=names[head]), head).pattern))
        self.clutter += _RULES_CLUTTER
        with self._running(rules):
            remarks = self._worker.on_engine(Engine.ground, "\n".join(lines))
        # clingo drops an instance such as "agent"+1 and goes on, which would hide a wrong result.
        for text in remarks:
            if remark := _REMARK.match(text):
                rule = rules[int(remark["line"]) - 1]
                raise RuleError(" ".join(remark["text"].split()), file=rule.file, line=rule.line)

    def _solve(
        self, program: Program, rules: Sequence[Statement], names: GroundNames, base: Facts
    ) -> None:
        """Turn the one answer set of some rules into facts.

        The rules are grounded under scratch names, so that their real names have only facts.
        """
        heads = sorted({head for rule in rules for head in rule.heads})
        scratch_of_name = {names[head]: self.fresh_name(head.name) for head in heads}
        scratch = {predicate: scratch_of_name.get(name, name) for predicate, name in names.items()}
        try:
            self._ground(rules, scratch, base)
            with self._running(rules):
                wanted = [(scratch[head], head.arity) for head in heads]
                answer_sets = self._worker.on_engine(Engine.answer_sets, wanted, most=2)
            if len(answer_sets) != 1:
                raise _not_one_answer_set(len(answer_sets), list(filter(program.is_open, rules)))
        except KanlogError:
            self._worker.stop()  # the Engine would carry these rules into every later solve
            raise
        text = "".join(
            facts(names[head], rows) for head, rows in zip(heads, answer_sets[0], strict=True)
        )
        with self._worker.unlimited():
            self._worker.on_engine(Engine.ground, text)

    @contextmanager
    def _running(self, rules: Sequence[Statement]) -> Iterator[None]:
        """Apply the limits if a user wrote any of the rules, and blame the likeliest one.

        A recursive rule is the likeliest to run without end.
        """
        untrusted = [rule for rule in rules if not rule.trusted]
        try:
            with self._worker.limited_if(bool(untrusted)):
                yield
        except LimitError as error:
            recursive = [rule for rule in untrusted if rule.heads & rule.reads]
            if untrusted:
                error.file = (recursive or untrusted)[0].file
                error.line = recursive[0].line if len(recursive) == 1 else None
            raise
        except RuleError:
            self._worker.stop()  # an Engine is unusable after an error
            raise


def _copies(program: Program, predicates: Iterable[Predicate]) -> dict[Predicate, Predicate]:
    """The predicates that only copy another, each with its source. Sources come first."""
    sources = {}
    # A source depends on fewer predicates than its copy does.
    for predicate in sorted(predicates, key=lambda predicate: len(program.needs(predicate))):
        source = program.source_of_copy(predicate)
        if source and predicate not in program.needs(source):
            sources[predicate] = source
    return sources


def _not_one_answer_set(answer_sets: int, suspects: Sequence[Statement]) -> RuleError:
    """Several answer sets are blamed on a choice, and none on a constraint, if there is one."""
    constraints = [rule for rule in suspects if render(rule.pattern).startswith("#false")]
    choices = [rule for rule in suspects if rule not in constraints]
    likeliest = choices if answer_sets else constraints
    first, *others = likeliest or suspects
    also = f" (or line {', '.join(str(rule.line) for rule in others[:5])})" if others else ""
    return RuleError(
        "the rules have several answer sets" if answer_sets else "the rules have no answer set",
        file=first.file,
        line=first.line,
        hint=f"they must have exactly one; look at this rule{also}: {first.source}",
    )
