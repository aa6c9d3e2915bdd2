"""What a collapse lets in: the sizes that the rules derive, added and multiplied."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from logic.solver.database import Facts
from logic.solver.statement import Predicate
from logic.theory.judgement import Judgement
from logic.theory.quotient import Quotient
from logic.theory.theory import Theory

#: Of one class: for each count of backing, the training words whose kind has that much there.
Profile = frozenset[tuple[int, int]]


@dataclass(frozen=True)
class Cost:
    """How much a collapse lets in, over the training addresses and words."""

    classes: int
    signatures: int
    upper_pairs: int
    lower_pairs: int
    #: log10 of the number of admissible assignments on observed templates; None if there is none.
    log10_admitted: float | None


class _Sizes(NamedTuple):
    """What rules/cost.lp derives."""

    classes: int
    signatures: int
    lower_pairs: int
    #: For each address by its number, the training words that are admitted there.
    choices: Sequence[int]


def cost(judgement: Judgement) -> Cost:
    theory = judgement.theory
    on_profiles = theory.extended("fast/cost.lp")
    sizes = (
        _by_profile(on_profiles, judgement.quotient) if on_profiles.is_unedited else _whole(theory)
    )
    choices, encoding = sizes.choices.__getitem__, theory.encoding
    templates = (encoding.template_addresses[number] for number in encoding.template_counts)
    admitted = sum(math.prod(map(choices, addresses)) for addresses in templates)
    return Cost(
        classes=sizes.classes,
        signatures=sizes.signatures,
        upper_pairs=sum(map(choices, encoding.train_addresses)),
        lower_pairs=sizes.lower_pairs,
        log10_admitted=math.log10(admitted) if admitted else None,
    )


def _whole(theory: Theory) -> _Sizes:
    """From rules/cost.lp itself."""

    def count(name: str) -> int:
        return sum(number for (number,) in theory.terms(name, 1))

    sizes: dict[int, int] = dict(theory.terms("choices", 2))
    choices = [sizes.get(address, 0) for address in range(len(theory.encoding.paths))]
    return _Sizes(count("classes"), count("signatures"), count("lower_pairs"), choices)


def _by_profile(theory: Theory, quotient: Quotient) -> _Sizes:
    """From rules/fast/cost.lp, which is given each distinct profile and block once."""
    addresses, kinds = quotient.classes.trained, quotient.maps.kinds
    words = Counter(kinds[word] for word in theory.encoding.train_words)
    numbers: dict[Profile, int] = {}
    profile_of = {
        class_: numbers.setdefault(profile, len(numbers))
        for class_, profile in _profiles(quotient, words)
    }
    blocks = Counter(
        [(addresses[c], words[kind], seen) for (c, kind), seen in quotient.pairs.distinct.items()]
    )
    facts: Facts = {
        Predicate("profile", 3): lambda: [
            f"{number},{count},{size}"
            for profile, number in numbers.items()
            for count, size in profile
        ],
        Predicate("blocks", 4): lambda: ["{},{},{},{}".format(*b, n) for b, n in blocks.items()],
    }

    def derived(name: str, arity: int) -> list[str]:
        return theory.database.derive(theory.program, facts, Predicate(name, arity))

    rows = (atom.split(",") for atom in derived("profile_size", 2))
    profile_size = {int(profile): int(size) for profile, size in rows}
    class_size = {class_: profile_size[profile] for class_, profile in profile_of.items()}
    choices = [class_size.get(class_, 0) for class_ in quotient.maps.classes]
    (lower_pairs,) = map(int, derived("full_pairs", 1))
    return _Sizes(len(addresses), len(quotient.signatures.trained), lower_pairs, choices)


def _profiles(quotient: Quotient, words: Mapping[int, int]) -> Iterable[tuple[int, Profile]]:
    """Each known class with its profile. `words` has the training words of each kind."""
    criteria = quotient.theory.criteria
    if criteria.ordered:
        return _ordered_profiles(quotient, words)
    if criteria.min_support == 1:  # the usual case, in which no occurrences need be counted
        sizes = dict.fromkeys(quotient.classes.trained, 0)
        for class_, kind in quotient.pairs.distinct:
            sizes[class_] += words[kind]
        profiles = {size: Profile([(1, size)]) for size in set(sizes.values())}
        return ((class_, profiles[size]) for class_, size in sizes.items())
    by_count: dict[int, Counter[int]] = defaultdict(Counter)
    for (class_, kind), count in quotient.pairs.trained.items():
        by_count[class_][min(count, criteria.min_support)] += words[kind]
    return ((class_, Profile(sizes.items())) for class_, sizes in by_count.items())


def _ordered_profiles(
    quotient: Quotient, words: Mapping[int, int]
) -> Iterator[tuple[int, Profile]]:
    """Under --ordered, a class also counts the occurrences in all that lead to it.

    Most classes are entered from one other, and add their own occurrences to that one's totals.
    """
    least, classes = quotient.theory.criteria.min_support, quotient.classes
    occurrences = defaultdict(list)
    for (class_, kind), count in quotient.pairs.trained.items():
        occurrences[class_].append((kind, count))
    totals: Counter[int] = Counter()  # by kind
    sizes: Counter[int] = Counter()  # by count: the profile of these totals

    def add(class_: int, sign: int) -> None:
        for kind, count in occurrences[class_]:
            sizes[min(totals[kind], least)] -= words[kind]
            totals[kind] += sign * count
            sizes[min(totals[kind], least)] += words[kind]

    followers, starts = defaultdict(list), []
    root = quotient.maps.classes[0]
    for class_ in classes.trained:
        entries = classes.steps.get(class_, set()) - {class_}
        if len(entries) == 1 and class_ != root:
            followers[entries.pop()].append(class_)
        else:
            starts.append(class_)

    def walk(class_: int, counted: Collection[int]) -> Iterator[tuple[int, Profile]]:
        """Go from a class to its followers. The totals are those of the `counted` classes."""
        if class_ not in counted:
            add(class_, 1)
        yield class_, Profile((count, size) for count, size in sizes.items() if count and size)
        for follower in followers[class_]:
            yield from walk(follower, counted)
        if class_ not in counted:
            add(class_, -1)

    counted: set[int] = set()
    for start in starts:
        before = classes.leading_to([start])
        for class_ in before ^ counted:
            add(class_, 1 if class_ in before else -1)
        counted = before
        yield from walk(start, counted)
