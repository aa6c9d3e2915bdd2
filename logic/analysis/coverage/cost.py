"""What a collapse lets in: the sizes that the rules derive, added and multiplied.

A collapse merges addresses (paths of labels) into *classes*, and words into *kinds*. Once training
has one word of a kind at one address of a class, every word of that kind is admitted at every
address of that class. A coarse collapse thus admits more test examples, and more nonsense too. Its
*cost* measures that over the training addresses and words alone.

rules/cost.lp defines the sizes, and is used whenever a rule was edited (`_whole`). Otherwise the
counts that they depend on are taken here, and rules/fast/cost.lp sees each distinct set once
(`_by_profile`). These counts are:

- a class's *profile*: how many words have how much *backing* in it, which is the occurrences of
  their kind in that class. {(1, 40), (2, 7)} means 40 words backed once, and 7 twice;
- a *block*: the addresses of one class times the words of one kind, and how many of those pairs
  training has.

Classes and kinds are numbers here. A treebank has a million pairs, so `map` keeps loops in C.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from logic.solver.program import Facts
from logic.solver.statement import Predicate
from logic.theory.judgement import Judgement
from logic.theory.quotient import Quotient
from logic.theory.theory import Theory

#: Pairs of an amount of backing, capped at the least support, and the number of words with it.
Profile = frozenset[tuple[int, int]]


@dataclass(frozen=True)
class Cost:
    """How much a collapse lets in, over the training addresses and words."""

    classes: int
    #: The distinct shapes of training, once their addresses are merged into classes.
    signatures: int
    #: The (address, word) pairs that are admitted.
    upper_pairs: int
    #: Those in blocks that training has in full, so that admitting them is no guess.
    lower_pairs: int
    #: log10 of the ways to fill training's shapes with admitted words; None if there is none.
    log10_admitted: float | None


class _Sizes(NamedTuple):
    """What rules/cost.lp derives."""

    classes: int
    signatures: int
    lower_pairs: int
    #: For each address by its number, how many training words are admitted there.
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
    addresses_in = quotient.classes.trained  # the number of training addresses in each class
    words_of = Counter(quotient.maps.kinds[word] for word in theory.encoding.train_words)
    numbers: dict[Profile, int] = {}  # each distinct profile gets the next one
    profile_of = {
        class_: numbers.setdefault(profile, len(numbers))
        for class_, profile in _profiles(quotient, words_of)
    }
    # How many blocks have each number of addresses, of words, and of pairs that were seen.
    blocks = Counter(
        [
            (addresses_in[class_], words_of[kind], seen)
            for (class_, kind), seen in quotient.pairs.distinct.items()
        ]
    )
    facts: Facts = {
        Predicate("profile", 3): lambda: [
            f"{number},{count},{size}"
            for profile, number in numbers.items()
            for count, size in profile
        ],
        Predicate("blocks", 4): lambda: [
            f"{addresses},{words},{seen},{count}"
            for (addresses, words, seen), count in blocks.items()
        ],
    }

    def derived(name: str, arity: int) -> list[str]:
        return theory.database.derive(theory.program, facts, Predicate(name, arity))

    rows = (atom.split(",") for atom in derived("profile_size", 2))
    profile_size = {int(profile): int(size) for profile, size in rows}
    class_size = {class_: profile_size[profile] for class_, profile in profile_of.items()}
    choices = [class_size.get(class_, 0) for class_ in quotient.maps.classes]
    (lower_pairs,) = map(int, derived("full_pairs", 1))
    return _Sizes(len(addresses_in), len(quotient.signatures.trained), lower_pairs, choices)


def _profiles(quotient: Quotient, words: Mapping[int, int]) -> Iterable[tuple[int, Profile]]:
    """Each class of training with its profile. `words` counts the training words of each kind."""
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
    """Under --ordered, words flow down, so a class is also backed by all that lead to it.

    A class leads to another if it has the parent of one of that one's addresses. To sum those anew
    for each class would be slow, so one running total is kept, and classes are added to it and
    taken from it. Most classes are entered from just one other, and *follow* it: they need only add
    themselves to its total. The rest are *starts*, for which the total is brought up to date.
    """
    least, classes = quotient.theory.criteria.min_support, quotient.classes
    occurrences = defaultdict(list)
    for (class_, kind), count in quotient.pairs.trained.items():
        occurrences[class_].append((kind, count))
    totals: Counter[int] = Counter()  # for each kind, its backing in the classes added so far
    sizes: Counter[int] = Counter()  # for each amount of backing, the words with it: the profile

    def add(class_: int, sign: int) -> None:
        """Add (1) or take away (-1) a class's occurrences, and move each kind in the profile."""
        for kind, count in occurrences[class_]:
            sizes[min(totals[kind], least)] -= words[kind]
            totals[kind] += sign * count
            sizes[min(totals[kind], least)] += words[kind]

    followers, starts = defaultdict(list), []
    root = quotient.maps.classes[0]  # address 0 is the root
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
        for class_ in counted - before:
            add(class_, -1)
        for class_ in before - counted:
            add(class_, 1)
        counted = before
        yield from walk(start, counted)
