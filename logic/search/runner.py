"""What the searches share: a clock, a solver process, the gate rules and the examples aimed at."""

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
from logic.solver.optimize import Choice, Problem, improve
from logic.solver.parse import shipped
from logic.solver.statement import Predicate, render
from logic.solver.worker import Worker
from logic.theory.collapses import Collapse, CollapseSpec, files_of
from logic.theory.corpora import Corpora
from logic.theory.judgement import Judgement
from logic.theory.theory import SignatureKind, Theory

T = TypeVar("T")

TIME_LIMIT = 20.0
#: Why a search ended before it had a proof.
Stop = Literal["time limit", "memory limit", "crash", "interrupt"]
#: Called with a line that says how far a search has come.
Progress = Callable[[str], object]

_GATE_FILES = ("kan.lp", "gates.lp", "verdicts.lp", "extensions/plain.lp")


class _Stopped(Exception):
    def __init__(self, reason: Stop) -> None:
        self.reason: Stop = reason


class Search:
    """A block that a limit or Ctrl-C ends quietly, leaving the reason in `stopped`.

    The solver's process boots from the start, and the clock runs from the first block.
    """

    def __init__(self, corpora: Corpora, seconds: float, progress: Progress | None) -> None:
        if not seconds > 0:
            raise KanlogError("the time limit must be above 0")
        self.stopped: Stop | None = None
        self.report = progress or (lambda text: None)
        self._seconds = seconds
        self._deadline = math.inf
        self._worker: Worker = Worker(corpora.database.worker.limits)
        self._worker.start()

    def __enter__(self) -> Self:
        self._deadline = min(self._deadline, time.monotonic() + self._seconds)
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        self._worker.stop()
        if isinstance(error, _Stopped | KeyboardInterrupt):
            self.stopped = error.reason if isinstance(error, _Stopped) else "interrupt"
            return True
        return False

    def seconds_left(self) -> float:
        """The time that remains. If none does, this ends the block."""
        seconds = self._deadline - time.monotonic()
        if seconds <= 0:
            raise _Stopped("time limit")
        return seconds

    def solve(self, problem: Problem, found: Callable[[list[Choice]], object]) -> None:
        """Pass ever better choices to `found`. This returns only with a proof.

        The last choices are then optimal or, if there were none, there is no solution.
        """
        self._worker.limits = self._worker.limits._replace(seconds=self.seconds_left())
        try:
            for choices in self._worker.stream(improve, problem):
                found(choices)
        except CrashError:
            raise _Stopped("crash") from None
        except LimitError:
            self.seconds_left()
            raise _Stopped("memory limit") from None


def gate_rules(signature: SignatureKind | None = None) -> str:
    """The shipped rules from the quotient to verdict/2.

    With a kind of signature, also those that derive the quotient, and each piece's features.
    """
    files = [*_GATE_FILES, *(["quotient.lp", f"signatures/{signature}.lp"] if signature else [])]
    program = Program(rule for name in files for rule in shipped(name).statements)
    goals = [Predicate(name, 2) for name in ("verdict", "feature", "supplies")]
    return "".join(f"{render(rule.pattern)}\n" for rule in program.slice(goals))


def is_steady(collapse: Collapse, staying: Inventory, every: Inventory) -> bool:
    """Whether the collapse stays as it is while rows move, if some always stay in the corpora.

    The solver holds a collapse fixed, so only then is its proof one about the real task.
    """
    own = (rule for rule in collapse.statements if not rule.file.startswith("rules/collapses/"))
    looks_down = any(read.name in ("child", "prefix") for rule in own for read in rule.reads)
    reads = {read.name for rule in collapse.statements for read in rule.reads}
    ambiguous = len({word for word, _ in every.categories}) < len(every.categories)
    return not (
        "train_address" in reads
        or ("attr" in reads and (ambiguous or every.attributes != staying.attributes))
        or (looks_down and {a for a, _ in every.pairs} != {a for a, _ in staying.pairs})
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
    return wanted, [e for e in examples if e.type in wanted] if wanted else examples


def spellings(name: str, known: Collection[str], thing: str) -> list[str]:
    """The known name that was typed, or else those that differ from it only in letter case."""
    name = name.strip()
    found = [name] if name in known else [k for k in known if k.casefold() == name.casefold()]
    if not found:
        listed = ", ".join(sorted(known)[:30]) + ", ..." * (len(known) > 30)
        hint = did_you_mean(name, known) or f"there are: {listed or 'none'}"
        raise KanlogError(f"no {thing} is called {name!r}", hint=hint)
    return found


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
