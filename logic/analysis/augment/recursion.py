"""How deeply a tree is recursive: how often a phrase recurs inside another of its own sort.

A *position* is a node of the tree, numbered in preorder, and `parents` has each one's parent. A
position's *head* says what sort of phrase it tops, such as "noun". A position that is not to count
has the head None.

"the cat on a mat in the barn slept" has a noun under a noun under a noun, and so has depth 2:

>>> repeated = repeated_ancestors([-1, 0, 1, 2], ["verb", "noun", "noun", "noun"])
>>> repeated, recursion_depth(repeated)
({2: 1, 3: 2}, 2)
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence


def repeated_ancestors(parents: Sequence[int], heads: Sequence[str | None]) -> dict[int, int]:
    """For each position whose head is also above it, the nearest such ancestor."""
    repeated = {}
    for position, head in enumerate(heads):
        if head is not None:
            ancestor = parents[position]
            while ancestor >= 0 and heads[ancestor] != head:
                ancestor = parents[ancestor]
            if ancestor >= 0:
                repeated[position] = ancestor
    return repeated


def recursion_depth(repeated: Mapping[int, int]) -> int:
    """The most times that a head is repeated on one path, given the `repeated_ancestors`."""
    depths: dict[int, int] = {}
    for position, ancestor in repeated.items():  # an ancestor comes before those below it
        depths[position] = depths.get(ancestor, 0) + 1
    return max(depths.values(), default=0)
