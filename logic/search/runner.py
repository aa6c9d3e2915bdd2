"""What the searches share: a clock with a solver process, the gate rules, and some helpers.

A search keeps its best result so far in a variable, and improves it inside a `Search` block:

    best = greedy_proposal()
    with search:
        search.solve(problem, on_better=remember)

Whatever ends the block, the best result is still there, and `search.stopped` says what happened.
"""

from __future__ import annotations

import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Literal, Self, TypeVar

from logic.corpus import Corpus, Example, Inventory, Source, read_corpus
from logic.errors import CorpusError, CrashError, KanlogError, LimitError, did_you_mean
from logic.files import StrPath
from logic.solver.database import Program
from logic.solver.optimize import Choice, OutOfRounds, Problem, improve
from logic.solver.parse import shipped
from logic.solver.statement import Predicate, render
from logic.solver.worker import Worker
from logic.theory.collapses import CollapseSpec, files_of
from logic.theory.corpora import Corpora
from logic.theory.judgement import Judgement
from logic.theory.theory import Criteria, SignatureKind, Theory
from logic.theory.unedited import is_unedited

T = TypeVar("T")

#: The seconds that `discover` and `repair` search by default.
TIME_LIMIT = 20.0
#: What cut a search short.
Stop = Literal["time limit", "memory limit", "crash", "interrupt"]
#: Called with a line that says how far a search has come.
Progress = Callable[[str], object]

_MOST_NAMES = 30  # that an error lists
_GATE_FILES = ("kan.lp", "gates.lp", "verdicts.lp", "extensions/plain.lp")


class _Stopped(Exception):
    def __init__(self, reason: Stop) -> None:
        self.reason: Stop = reason


class Search:
    """A `with` block that a limit or Ctrl-C ends quietly, leaving the reason in `stopped`.

    One search may be entered several times. All its blocks share the `seconds`, which run from
    the start of the first block. None means no time limit.
    """

    def __init__(self, corpora: Corpora, seconds: float | None, progress: Progress | None) -> None:
        if seconds is not None and not seconds > 0:
            raise KanlogError("the time limit must be above 0")
        self.stopped: Stop | None = None
        self.report = progress or (lambda text: None)
        self._seconds = math.inf if seconds is None else seconds
        self._deadline = math.inf
        self._worker: Worker = Worker(corpora.database.worker.limits)
        self._worker.start()  # it boots while the caller prepares its problem

    def __enter__(self) -> Self:
        self._deadline = min(self._deadline, time.monotonic() + self._seconds)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        self._worker.stop()
        if isinstance(error, _Stopped):
            self.stopped = error.reason
        elif isinstance(error, KeyboardInterrupt):
            self.stopped = "interrupt"
        return isinstance(error, _Stopped | KeyboardInterrupt)

    def seconds_left(self) -> float:
        """The time that remains. If none does, this ends the block."""
        seconds = self._deadline - time.monotonic()
        if seconds <= 0:
            raise _Stopped("time limit")
        return seconds

    def solve(self, problem: Problem, on_better: Callable[[list[Choice]], object]) -> bool:
        """Pass ever better choices to `on_better`, and return whether the solver has a proof.

        A proof says that the last choices are the best or, if there were none, that the problem
        has no solution. Only a problem with a limit on its rounds can return without a proof.
        """
        self._worker.limits = self._worker.limits._replace(seconds=self.seconds_left())
        try:
            for choices in self._worker.stream(improve, problem):
                on_better(choices)
        except OutOfRounds:
            return False
        except CrashError:
            raise _Stopped("crash") from None
        except LimitError:
            self.seconds_left()  # if the limit was that of time, this ends the block
            raise _Stopped("memory limit") from None
        return True


def gate_rules(signature: SignatureKind | None = None) -> str:
    """The shipped rules from the quotient to verdict/2.

    With a kind of signature, also those that derive the quotient, and each piece's features.
    """
    files = [*_GATE_FILES, *(["quotient.lp", f"signatures/{signature}.lp"] if signature else [])]
    program = Program(rule for name in files for rule in shipped(name).statements)
    goals = [Predicate(name, 2) for name in ("verdict", "feature", "supplies")]
    return "".join(f"{render(rule.pattern)}\n" for rule in program.slice(goals))


def is_steady(theory: Theory, staying: Inventory, every: Inventory) -> bool:
    """Whether the parts that a search has numbered decide the verdicts, wherever it puts the rows.

    Only then is the solver's proof one about the real task. The rules must be those that the parts
    were written for, and moving rows must change no class, kind or compound. `every` counts all
    the rows, and `staying` those that are in the corpora in any case.
    """
    collapse = theory.collapse
    reads = {read.name for rule in collapse.statements for read in rule.reads}
    # Where a form does not give its words' tokens, they are learned from the training rows.
    if not theory.is_unedited or "train_address" in reads or "token" in reads:
        return False

    # A word's category is its most frequent one, and its features come from the rows that have it.
    has_ambiguous_word = len({word for word, _ in every.categories}) < len(every.categories)
    if "attr" in reads and (has_ambiguous_word or every.attributes != staying.attributes):
        return False

    # A user's rule may class an address by those below it. The shipped collapses never do.
    users_files = [file for file in collapse.files if not is_unedited(file)]
    users_rules = [rule for file in users_files for rule in file.statements]
    users_reads = {read.name for rule in users_rules for read in rule.reads}
    return users_reads.isdisjoint({"child", "prefix"}) or _addresses(every) == _addresses(staying)


def _addresses(inventory: Inventory) -> set[str]:
    return {address for address, _ in inventory.pairs}


def refuse_counting(criteria: Criteria, command: str) -> None:
    """Raise unless one training row is enough to supply a part, as a search over rows assumes."""
    if criteria.min_support > 1 or criteria.ordered:
        raise KanlogError(
            f"{command} cannot search under a minimum support or an ordered extension",
            hint="give criteria that name a signature only",
        )


def corpus_of(corpora: Corpora, source: Source | Corpus) -> Corpus:
    """One more corpus, read as the study's own were."""
    return source if isinstance(source, Corpus) else read_corpus(source, corpora.options)


def inputs_of(
    corpora: Corpora, collapses: Iterable[CollapseSpec], more: Corpus | None = None
) -> list[StrPath]:
    """The files of corpora and collapses that a search read, which its result must not replace."""
    others = [file.path for file in more.inventory.files] if more else []
    return [*corpora.inputs, *others, *files_of(collapses)]


def count_admissible(theory: Theory, examples: Sequence[Example]) -> int:
    return Judgement(theory).admissible(examples)


def aimed_at(corpora: Corpora, types: str | Iterable[str]) -> tuple[list[str], Sequence[Example]]:
    """The types as the test set spells them, and its examples of those. No type means all."""
    examples = corpora.test.examples
    if not examples:
        raise CorpusError("the test set has no example")
    known = {example.type for example in examples} - {""}
    names = [types] if isinstance(types, str) else types
    wanted = sorted({spelling for name in names for spelling in spellings(name, known, "type")})
    if wanted:
        examples = [example for example in examples if example.type in wanted]
    return wanted, examples


def spellings(name: str, known: Collection[str], thing: str) -> list[str]:
    """The known name that was typed, or else those that differ from it only in letter case."""
    name = name.strip()
    if name in known:
        return [name]
    if matches := [other for other in known if other.casefold() == name.casefold()]:
        return matches
    names = ", ".join(sorted(known)[:_MOST_NAMES]) + (", ..." if len(known) > _MOST_NAMES else "")
    hint = did_you_mean(name, known) or f"there are: {names or 'none'}"
    raise KanlogError(f"no {thing} is called {name!r}", hint=hint)


def summed(counts: Iterable[tuple[T, int]]) -> Counter[T]:
    """The total of each key's counts."""
    total: Counter[T] = Counter()
    for key, count in counts:
        total[key] += count
    return total


def holders_of(rows: Iterable[Iterable[T]]) -> dict[T, list[int]]:
    """From each row's parts, the indices of the rows that have each part."""
    holders = defaultdict(list)
    for index, parts in enumerate(rows):
        for part in parts:
            holders[part].append(index)
    return holders
