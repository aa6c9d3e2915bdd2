"""Discover: the merges of classes that admit the most test examples, for each number of merges.

A *collapse* sorts addresses (paths of labels) into *classes* that count as one. To merge two
classes lets the words and shapes seen in either stand for both, so more test examples pass. This
file checks the options, has `Reduction` boil the corpora down to what merges can change, and has
`Frontier` search that. The *ceiling* is the coverage that no merging can exceed.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from logic.corpus import Corpus, Example, Source
from logic.errors import KanlogError
from logic.search.discover.frontier import Frontier
from logic.search.discover.leaderboard import Leaderboard
from logic.search.discover.reduction import Reduction
from logic.search.discover.result import Discovery
from logic.search.gates import count_admissible, refuse_counting
from logic.search.inputs import aimed_at, corpus_of, inputs_of
from logic.search.runner import Progress, Search
from logic.theory.collapses import EXPORTS, SIGMA, CollapseSpec, CollapseText
from logic.theory.corpora import Corpora
from logic.theory.theory import Criteria, Theory

#: The most merges, if the user gives no number and no target that can be reached.
MERGES = 3


def discover(
    corpora: Corpora,
    merges: int | None,
    collapse: CollapseSpec,
    criteria: Criteria,
    *,
    types: str | Iterable[str],
    target: float | None,
    keep_apart: Iterable[Sequence[str]],
    reject: Source | Corpus | None,
    time_limit: float,
    progress: Progress | None,
) -> Discovery:
    """The best merges of `collapse`'s classes, for each number of them up to `merges`.

    The search ends early once the coverage, the share of examples admitted, reaches `target`. It
    counts only the test examples of `types`, or all if none is named. No two classes in one entry
    of `keep_apart` are merged, and no example of `reject` is admitted. `time_limit` is in seconds.
    """
    # The search assumes that one training row is enough to supply a word or a shape.
    refuse_counting(criteria, "discover")
    if merges is not None and merges < 1:
        raise KanlogError("the number of merges must be at least 1")
    if target is not None and not 0 <= target <= 1:
        raise KanlogError("the target must be a coverage from 0 to 1")
    search = Search(corpora, time_limit, progress)
    types, examples = aimed_at(corpora, types)  # the test examples of those types
    theory = corpora.theory(collapse, criteria)
    theory.refuse_compounds("discover merges classes")
    rejects = None if reject is None else corpus_of(corpora, reject)
    reduction = Reduction(corpora, theory, examples, keep_apart, rejects)

    ceiling = None if target is None else _ceiling(corpora, theory, examples)
    can_reach_target = target is not None and ceiling is not None and target <= ceiling
    classes = len(reduction.names)
    possible = classes - 1  # so many merges would leave one class
    if merges is None:
        merges = possible if can_reach_target else MERGES
    board = Leaderboard(corpora, theory, examples, reduction.names)
    searcher = Frontier(reduction.problem, board, search, target)
    unmerged, *frontier = searcher.find(min(merges, possible), classes)
    return Discovery(
        collapse=theory.collapse.name,
        control=theory.collapse.control,  # whether it is too coarse on purpose
        signature=theory.signature,
        types=types,
        examples=len(examples),
        target=target,
        ceiling=ceiling,
        start=unmerged,
        frontier=frontier,
        stopped=search.stopped,
        inputs=inputs_of(corpora, [collapse], rejects),
    )


def _ceiling(corpora: Corpora, start: Theory, examples: Sequence[Example]) -> float:
    """The coverage with all addresses in one class, and words merged as in `start`.

    A collapse is rules for two predicates: `sigma` gives an address its class, and `tau` gives a
    word its kind. This builds one from a new `sigma` and the `tau` of `start`.
    """
    text = CollapseText("one class", "sigma(Address, all) :- address(Address).")
    one_class = corpora.collapse(text)
    # `EXPORTS` has the name under which the gates read sigma. In the start's rules that name is
    # changed to one in a scope that no gate reads, so that only their tau counts.
    hidden = {EXPORTS[SIGMA]: SIGMA._replace(scope="start")}
    rules = (*one_class.statements, *(rule.renamed(hidden) for rule in start.collapse.statements))
    collapse = one_class._replace(statements=rules)
    theory = Theory(start.database, start.encoding, collapse, start.criteria)
    return count_admissible(theory, examples) / len(examples)
