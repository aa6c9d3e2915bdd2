"""Two addresses and two words that a collapse treats alike, to show a reader what it does.

A *collapse* sorts addresses (paths of labels, such as `ccomp.agent`) into *classes* whose members
count as the same, and words likewise. The report then says: "Here agent counts as ccomp.agent."
Below, the class of an address or a word is None if the collapse merges it with nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

#: The search for two members of one class looks at so many addresses or words.
_MOST_LOOKED_AT = 2_000

#: For each address or word in turn, the name of its class under one collapse.
ClassColumn = Sequence[str | None]


def alike_addresses(
    addresses: Sequence[str], classes: ClassColumn, earlier: Sequence[ClassColumn]
) -> tuple[str, str] | None:
    """Two short addresses of one class, which the `earlier` collapses keep apart if possible.

    >>> addresses, under_last = ["agent", "theme", "ccomp.agent"], ["agent", "theme", "agent"]
    >>> alike_addresses(addresses, under_last, earlier=[])
    ('agent', 'ccomp.agent')
    >>> alike_addresses(addresses, ["arg", "arg", "arg"], earlier=[under_last])
    ('agent', 'theme')
    """
    candidates = _classmates(addresses, classes, oddness=lambda address: address.count("."))
    if not candidates:
        return None

    def times_merged_earlier(candidate: tuple[int, int]) -> int:
        first, second = candidate
        return sum(
            column[first] is not None and column[first] == column[second] for column in earlier
        )

    first, second = min(candidates, key=times_merged_earlier)
    return addresses[first], addresses[second]


def alike_words(words: Sequence[str], classes: ClassColumn) -> tuple[str, str] | None:
    """Two words of one class, made of letters alone if possible."""
    candidates = _classmates(words, classes, oddness=lambda word: not word.isalpha())
    if not candidates:
        return None
    first, second = candidates[0]
    return words[first], words[second]


def _classmates(
    members: Sequence[str], classes: ClassColumn, oddness: Callable[[str], int]
) -> list[tuple[int, int]]:
    """The least odd member of a class with each of its others, as indices, the least odd first."""
    plainest_first = sorted(range(len(members)), key=lambda index: oddness(members[index]))
    plainest_of_class: dict[str, int] = {}
    classmates = []
    for index in plainest_first[:_MOST_LOOKED_AT]:
        class_ = classes[index]
        if class_ in plainest_of_class:
            classmates.append((plainest_of_class[class_], index))
        elif class_:
            plainest_of_class[class_] = index
    return classmates
