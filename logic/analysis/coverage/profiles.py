"""For each class of addresses, how many training words are backed there, and how strongly.

A *collapse* merges addresses (paths of labels in a tree) into *classes*, and words into *kinds*.
Both are numbers here. A word's *backing* in a class is how often training has any word of its kind
at any address of that class. The rules admit the word there if its backing reaches `min_support`.

A class's *profile* counts the words with each amount of backing. Suppose that training has 40 nouns
and 7 names, and that agents are a noun once and a name nine times. With a `min_support` of 2, the
profile of the agents is 40 words backed once, and 7 backed twice: more than enough is not counted.
Many classes thus share a profile, which the rules need to see only once.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from logic.theory.quotient import Quotient


class Backed(NamedTuple):
    """So many words have this much backing."""

    backing: int
    words: int


Profile = frozenset[Backed]


def class_profiles(quotient: Quotient, kind_sizes: Mapping[int, int]) -> dict[int, Profile]:
    """The profile of each class of training. `kind_sizes` counts each kind's training words.

    `quotient` has the corpora as the collapse sees them. Its `classes.trained` has the classes of
    training, `pairs.distinct` the (class, kind) pairs, and `pairs.trained` how often each occurs.
    """
    criteria = quotient.theory.criteria
    if criteria.ordered:
        return dict(_ordered_profiles(quotient, kind_sizes))
    if criteria.min_support == 1:
        return _profiles_backed_once(quotient, kind_sizes)
    words_by_backing: dict[int, Counter[int]] = defaultdict(Counter)
    for (class_, kind), occurrences in quotient.pairs.trained.items():
        words_by_backing[class_][min(occurrences, criteria.min_support)] += kind_sizes[kind]
    return {class_: _profile(words) for class_, words in words_by_backing.items()}


def _profile(words_by_backing: Mapping[int, int]) -> Profile:
    return Profile(
        Backed(backing, words) for backing, words in words_by_backing.items() if backing and words
    )


def _profiles_backed_once(quotient: Quotient, kind_sizes: Mapping[int, int]) -> dict[int, Profile]:
    """The usual case, in which one occurrence is enough, and so none need be counted."""
    words_in = dict.fromkeys(quotient.classes.trained, 0)
    for class_, kind in quotient.pairs.distinct:
        words_in[class_] += kind_sizes[kind]
    profile_with = {words: Profile([Backed(1, words)]) for words in set(words_in.values())}
    return {class_: profile_with[words] for class_, words in words_in.items()}


def _ordered_profiles(
    quotient: Quotient, kind_sizes: Mapping[int, int]
) -> Iterator[tuple[int, Profile]]:
    """Each class with its profile under --ordered, where a class is also backed by those above it.

    One class is just above another if it has the parent of one of that one's addresses. To sum all
    the classes above each class anew would be slow, so one running sum is kept. Most classes have
    just one class just above them, and *follow* it: if `agent.nmod` follows `agent`, its sum is
    that of `agent` with itself added. The other classes are *starts*, and are summed in full.
    """
    classes = quotient.classes
    root = quotient.maps.classes[0]  # address 0 is the root
    followers: dict[int, list[int]] = defaultdict(list)
    starts = []
    for class_ in classes.trained:
        just_above = classes.steps.get(class_, set()) - {class_}
        if len(just_above) == 1 and class_ != root:
            followers[just_above.pop()].append(class_)
        else:
            starts.append(class_)

    running = _RunningSum(quotient, kind_sizes)

    def with_followers(class_: int) -> Iterator[tuple[int, Profile]]:
        """The profiles of a class and of all that follow it. The sum is left as it was."""
        # Classes can be above each other in a circle, so a start's sum may have a follower already.
        is_new = class_ not in running.classes
        if is_new:
            running.add(class_)
        yield class_, running.profile()
        for follower in followers[class_]:
            yield from with_followers(follower)
        if is_new:
            running.remove(class_)

    for start in starts:
        running.change_to(classes.leading_to([start]))  # the start, and all classes above it
        yield from with_followers(start)


class _RunningSum:
    """The backing that a changing set of classes gives together."""

    def __init__(self, quotient: Quotient, kind_sizes: Mapping[int, int]) -> None:
        self._kind_sizes = kind_sizes
        self._enough = quotient.theory.criteria.min_support
        self._occurrences_in: dict[int, dict[int, int]] = defaultdict(dict)  # by class, then kind
        for (class_, kind), occurrences in quotient.pairs.trained.items():
            self._occurrences_in[class_][kind] = occurrences

        # Each of these three is a summary of the one before, and `add` and `remove` keep it so.
        self.classes: set[int] = set()
        self._backing_of_kind: Counter[int] = Counter()
        self._words_by_backing: Counter[int] = Counter()  # its entry for 0 means nothing

    def profile(self) -> Profile:
        return _profile(self._words_by_backing)

    def change_to(self, classes: set[int]) -> None:
        for class_ in self.classes - classes:
            self.remove(class_)
        for class_ in classes - self.classes:
            self.add(class_)

    def add(self, class_: int) -> None:
        self.classes.add(class_)
        self._count(class_, sign=1)

    def remove(self, class_: int) -> None:
        self.classes.remove(class_)
        self._count(class_, sign=-1)

    def _count(self, class_: int, sign: int) -> None:
        """Move the words of each kind that a class has from their old backing to their new one."""
        for kind, occurrences in self._occurrences_in[class_].items():
            old = self._backing_of_kind[kind]
            new = self._backing_of_kind[kind] = old + sign * occurrences
            words = self._kind_sizes[kind]
            self._words_by_backing[min(old, self._enough)] -= words
            self._words_by_backing[min(new, self._enough)] += words
