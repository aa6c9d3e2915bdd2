"""Trees cut into families, so that they can be compared one node at a time.

An *address* is a path of labels from a tree's root, and here it is a number. A *template* is all
the addresses of a tree, and a *family* is one of them with its children in that tree. With the
addresses 0 for the root, 1 for `agent` and 2 for `theme`:

>>> families = Families(templates=[(0, 1), (0, 1, 2)], parents=[-1, 0, 0])
>>> families.by_number
[(0, 1), (1,), (0, 1, 2), (2,)]
>>> families.of_template
[[0, 1], [2, 1, 3]]
>>> families.counts({0: 10, 1: 5})
{0: 10, 1: 15, 2: 5, 3: 5}
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

#: An address's number, then its children's.
Family = tuple[int, ...]


class Families:
    """The distinct families of some templates, numbered in the order in which they are met.

    Each template starts with the root. `parents` has the parent of each address.
    """

    def __init__(self, templates: Iterable[Sequence[int]], parents: Sequence[int]) -> None:
        numbers: dict[Family, int] = {}
        #: For each template, the numbers of its families.
        self.of_template = [
            [numbers.setdefault(family, len(numbers)) for family in _families(template, parents)]
            for template in templates
        ]
        self.by_number = list(numbers)

    def counts(self, template_counts: Mapping[int, int]) -> dict[int, int]:
        """How many examples have each family, given how many have each template."""
        counts: dict[int, int] = defaultdict(int)
        for template, count in template_counts.items():
            for family in self.of_template[template]:
                counts[family] += count
        return dict(counts)


def _families(template: Sequence[int], parents: Sequence[int]) -> Iterable[Family]:
    """Those of one template. An address that it repeats counts once."""
    family_of = {address: [address] for address in template}
    _root, *below_the_root = family_of
    for address in below_the_root:
        family_of[parents[address]].append(address)
    return map(tuple, family_of.values())
