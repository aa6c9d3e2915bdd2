"""A proposal for the next merge, so that a large corpus has an answer before the solver does.

An *address* is a place in a tree, and a *class* is some addresses that count as the same. A *merge*
makes two classes one. A *lack* is what some test examples have and training does not: words in
certain classes (`demands`), and shapes (`signatures`). Each merge is credited with the examples
whose whole lack it would make good, and the best is proposed.

A signature is either the classes of a whole tree, as its `members`, or the class of one node, as
its `parent`, with those of the node's children as its `members`.

A demand is met by merging its class with a *supplier*, a class in which training has the word. A
signature is met by making it equal to a *rival*, one of training's signatures that is near to it.
"""

from __future__ import annotations

from collections import Counter

from logic.search.discover.bits import numbers_in
from logic.search.discover.problem import ClassSignature, MergeProblem
from logic.search.discover.reach import within_reach

#: Two classes.
Merge = frozenset[int]

#: How many merges are tried for one that breaks no constraint.
_MOST_TRIED = 5


def promising_merge(problem: MergeProblem) -> Merge | None:
    """The merge that seems to admit the most examples. The rules then judge it."""
    gains = Counter[Merge]()
    for lack, rivals in within_reach(problem, 1).items():
        # For each thing that is lacking, the merges that would supply it. One must supply all.
        remedies = [
            {Merge([demand.class_, supplier]) for supplier in numbers_in(demand.suppliers)}
            for demand in lack.demands
        ]
        remedies += [
            {merge for rival in rivals[signature] for merge in _equating(signature, rival)}
            for signature in lack.signatures
        ]
        gains.update(dict.fromkeys(set.intersection(*remedies), problem.wanted[lack]))
    gainful = [merge for merge, gain in gains.items() if gain > 0]
    best_first = sorted(gainful, key=lambda merge: (-gains[merge], sorted(merge)))
    for merge in best_first[:_MOST_TRIED]:
        group = tuple(sorted(merge))
        if problem.merged((group,)).keeps_constraints:
            return merge
    return None


def _equating(signature: ClassSignature, rival: ClassSignature) -> set[Merge]:
    """The single merges that may make two signatures equal. A wrong guess costs only a try.

    A merge touches two classes, so at most two may differ, among the members or as the parent.

    >>> ours, theirs = ClassSignature((), (0, 1)), ClassSignature((), (0, 2))
    >>> _equating(ours, theirs)
    {frozenset({1, 2})}
    >>> _equating(ClassSignature(parent=(3,), members=(0,)), ClassSignature((4,), (0,)))
    {frozenset({3, 4})}
    """
    ours, theirs = set(signature.members), set(rival.members)
    differing = (ours ^ theirs) | (set(signature.parent) ^ set(rival.parent))
    if len(differing) == 1:  # the extra class must join one that both have
        return {Merge([*differing, shared]) for shared in ours & theirs}
    return {Merge(differing)} if len(differing) == 2 else set()
