"""A set of small numbers as one integer, with a bit for each.

The search for merges compares millions of sets of classes. On integers, a union is one `|`, and a
set's size is `bit_count()`.

>>> bin(bits_of([5, 0, 2]))
'0b100101'
>>> list(numbers_in(0b100101))
[0, 2, 5]
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import pairwise
from operator import or_

#: The set of all numbers, since a negative integer has endless leading ones.
_EVERYTHING = -1


def bits_of(numbers: Iterable[int]) -> int:
    return reduce(or_, (1 << number for number in numbers), 0)


def numbers_in(bits: int) -> Iterator[int]:
    """The numbers in a set, the lowest first."""
    lowest_first = format(bits, "b")[::-1]
    return (digit.start() for digit in re.finditer("1", lowest_first))


def in_at_most(most: int, sets: Iterable[int]) -> int:
    """The numbers that are in at most so many of these sets. That includes all that are in none.

    >>> rare = in_at_most(1, [bits_of([1, 2]), bits_of([2, 3])])
    >>> list(numbers_in(rare & bits_of(range(5))))
    [0, 1, 3, 4]
    """
    # `at_most[n]` has the numbers that are in at most n of the sets so far.
    at_most = [_EVERYTHING] * (most + 1)
    for bits in sets:
        # A number stays in an entry if it was in fewer sets still, or if it is not in this set.
        at_most = [fewer | (as_many & ~bits) for fewer, as_many in pairwise([0, *at_most])]
    return at_most[most]
