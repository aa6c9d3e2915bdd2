"""Split: a test set that fails under one collapse and passes under another.

A *collapse* says what counts as the same. A test set that fails under a fine one and passes under a
coarse one tests exactly the generalization between them. `Splitter` searches for one. If it finds
none, this file looks for a smaller size, and for another pair of collapses, that have a split.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from logic.search.runner import Progress, Search
from logic.search.split.groups import groups_of
from logic.search.split.request import SplitRequest
from logic.search.split.result import Alternative, Split
from logic.search.split.splitter import Splitter
from logic.search.split.task import SetSizes
from logic.theory.corpora import Corpora
from logic.theory.defaults import PAIRS


def split(
    corpora: Corpora, request: SplitRequest, time_limit: float | None, progress: Progress | None
) -> Split:
    """Search for a split of the training set. If there is none, suggest options that have one."""
    search = Search(corpora, time_limit, progress)
    groups = groups_of(corpora.training, request.group_by, corpora.options)
    splitter = Splitter(corpora, request, groups)
    with search:  # at the time limit or Ctrl-C, leaves the block and sets `search.stopped`
        splitter.search(search)
    result = splitter.result()
    missed_only_the_bound = result.least_atom_divergence is not None
    alternatives: list[Alternative] = []
    if not (result.found or missed_only_the_bound or search.stopped):
        with search:
            search.report("looking for other options that have a split")
            for alternative in _alternatives(corpora, request, groups, splitter, search):
                alternatives.append(alternative)  # one by one, as the time may run out between
    return replace(result, stopped=search.stopped, alternatives=alternatives)


def _alternatives(
    corpora: Corpora,
    request: SplitRequest,
    groups: Sequence[Hashable | None],
    failed: Splitter,
    search: Search,
) -> Iterator[Alternative]:
    """A smaller size with a split under the same pair, and a default pair with one of this size."""
    asked_pair = failed.referee.fails_under.name, failed.referee.passes_under.name
    size = min(request.test_size, len(corpora.training.examples))
    while size := size // 2:
        search.check_time()
        if failed.has_proposal(SetSizes(size, request.dev_size)):
            yield Alternative(*asked_pair, size)
            break
    if failed.is_too_large(request.sizes):  # then no pair has a split of this size
        return
    # The default pair of this notation comes first, and then those of the others.
    for pair in dict.fromkeys([corpora.defaults.split, *PAIRS]):
        search.check_time()
        if pair != asked_pair:
            changed = replace(request, fails_under=pair.fails_under, passes_under=pair.passes_under)
            if Splitter(corpora, changed, groups).has_proposal(request.sizes):
                yield Alternative(*pair, request.test_size)
                break
