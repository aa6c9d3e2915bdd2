"""The identifications among which `fit` chooses, and the collapses that sets of them make.

An *identification* is one thing that a model might treat alike. Addresses are paths of labels, such
as `ccomp.ccomp.agent`, so a model may see only the last label, or forget how often `ccomp` repeats,
or confuse the labels `agent` and `theme`. It may also treat all nouns alike, or follow a rule file.
A file that demands *compounds* does the opposite: it refuses new combinations of known words.

A *candidate* is a set of identifications, and amounts to one collapse. The `Menu` has those that
are worth trying on a corpus.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from logic.presentation import listed
from logic.theory.collapses import SIGMA, TAU, Collapse
from logic.theory.sites import NODE_FACTS
from logic.theory.theory import Theory

#: The last three are rule files. A "file" demands no compounds. A "compound" demands some that may
#: change when words are merged. An "arrangement" demands some that cannot, such as a word order.
Kind = Literal["last", "repeats", "merge", "category", "arrangement", "compound", "file"]

#: The shipped files that may be on offer unasked: compounds, and a collapse of addresses.
COMPOUNDS = ("parent", "sibling", "across")
DEEP = "deep"

_NAMES: dict[Kind, str] = {
    "last": "forget all but the last label",
    "repeats": "forget repeats of {}",
    "merge": "merge {} and {}",
    "category": "merge the words of category {}",
    "file": "follow {}",
    "compound": "demand the compound {}",
    "arrangement": "demand the compound {}",
}


class Identification(NamedTuple):
    """One thing that a model might treat alike, such as ("merge", ("agent", "theme"))."""

    kind: Kind
    #: Its labels, its category or its file.
    subjects: tuple[str, ...] = ()

    def __str__(self) -> str:
        return _NAMES[self.kind].format(*self.subjects)


LAST = Identification("last")

#: Identifications of which none follows from the others, as `combined` gives them.
Candidate = frozenset[Identification]


class Menu(NamedTuple):
    """What is on offer, the most far-reaching of each kind first."""

    repeats: Sequence[Identification]
    merges: Sequence[Identification]
    #: The number of pairs of labels, of which `merges` may have only some.
    label_pairs: int
    #: The category of each test word that has one.
    category_of: Mapping[str, str]
    #: The rules of each identification that is a rule file.
    files: Mapping[Identification, Collapse]

    @property
    def categories(self) -> list[Identification]:
        return [
            Identification("category", (name,)) for name in sorted({*self.category_of.values()})
        ]

    @property
    def identifications(self) -> list[Identification]:
        return [LAST, *self.repeats, *self.merges, *self.categories, *self.files]

    def is_merging_file(self, identification: Identification) -> bool:
        """Whether it stands for rules that merge addresses (sigma) or words (tau)."""
        files = self.files[identification].files if identification in self.files else ()
        return any(SIGMA in file.derives or TAU in file.derives for file in files)


def read_menu(plain: Theory, files: Mapping[Identification, Collapse], most: int) -> Menu:
    """What menu.lp offers for the corpora, together with some rule `files`.

    `plain` is the rules over the corpora with nothing merged. Only the `most` far-reaching merges
    are kept, and a quarter as many labels whose repeats may be forgotten, but at least four.
    """
    theory = plain.extended("search/fit/menu.lp")

    def offers(kind: Kind, arity: int) -> list[Identification]:
        """An offer is its labels and then its reach, as in ("agent", "theme", 12)."""
        rows = sorted(theory.terms(f"{kind}_offer", arity), key=lambda row: (-row[-1], row))
        return [Identification(kind, row[:-1]) for row in rows]

    merges, repeats = offers("merge", 3), offers("repeats", 2)
    category_of: dict[str, str] = dict(theory.terms("category_offer", 2))
    return Menu(repeats[: max(most // 4, 4)], merges[:most], len(merges), category_of, files)


def following(collapse: Collapse) -> Identification:
    """The identification of a model that follows some rule files: it does as they say."""
    if not collapse.compound_files:
        return Identification("file", (collapse.name,))
    reads = {read for rule in collapse.statements for read in rule.reads}
    sees_merged_words = TAU in reads
    sees_nodes = not reads.isdisjoint(NODE_FACTS)  # such as a node's parent and its token
    is_arrangement = sees_nodes and not sees_merged_words
    return Identification("arrangement" if is_arrangement else "compound", (collapse.name,))


def subjects(identifications: Iterable[Identification], kind: Kind) -> list[str]:
    """The label, category or file of each identification of one kind."""
    return sorted(made.subjects[0] for made in identifications if made.kind == kind)


def has_compound(candidate: Candidate) -> bool:
    """Whether it demands compounds that may change when words are merged."""
    return any(made.kind == "compound" for made in candidate)


def simplest_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    """In order of their number of identifications, and then in a fixed order."""
    return sorted(candidates, key=lambda candidate: (len(candidate), sorted(candidate)))


def merged_labels(identifications: Iterable[Identification]) -> list[list[str]]:
    """The groups of labels that some merges make: a with b and b with c make [a, b, c]."""
    group_of: dict[str, frozenset[str]] = defaultdict(frozenset)
    for kind, labels in identifications:
        if kind == "merge":
            joined = frozenset(labels).union(*(group_of[label] for label in labels))
            group_of.update(dict.fromkeys(joined, joined))
    return sorted(map(sorted, set(group_of.values())))


def combined(*identifications: Identification) -> Candidate:
    """The candidate that makes all these identifications.

    Equal collapses get equal candidates, since a group of merged labels goes by its first label.

    >>> a_b, b_c = Identification("merge", ("a", "b")), Identification("merge", ("b", "c"))
    >>> sorted(map(str, combined(a_b, b_c, Identification("repeats", ("c",)))))
    ['forget repeats of a', 'merge a and b', 'merge a and c']
    """
    # For each merged label but the first of its group, that first one.
    first = {label: group[0] for group in merged_labels(identifications) for label in group[1:]}
    repeats = [] if LAST in identifications else subjects(identifications, "repeats")
    return frozenset(
        [
            *(made for made in identifications if made.kind not in ("merge", "repeats")),
            *(Identification("merge", (name, label)) for label, name in first.items()),
            *(Identification("repeats", (first.get(label, label),)) for label in repeats),
        ]
    )


def implied(candidate: Candidate) -> set[Identification]:
    """Its identifications, with those that follow through merged labels."""
    identifications = set(candidate)
    for group in merged_labels(candidate):
        identifications.update(Identification("merge", pair) for pair in combinations(group, 2))
        if group[0] in subjects(candidate, "repeats"):
            identifications.update(Identification("repeats", (label,)) for label in group)
    return identifications


def in_words(gains: Mapping[Identification, float]) -> list[str]:
    """What a model does if it makes these identifications: clauses, the largest gain first.

    >>> merge, file = Identification("merge", ("a", "b")), Identification("file", ("my.lp",))
    >>> in_words({merge: 0.1, file: 0.2})
    ['follows my.lp', 'treats a and b alike']
    """
    by_gain = sorted(gains, key=lambda made: (-gains[made], made))
    return list(dict.fromkeys(_clause(made, Candidate(gains)) for made in by_gain))


def _clause(identification: Identification, candidate: Candidate) -> str:
    """The clause that states an identification, together with the others of its kind."""
    kind, names = identification
    match kind:
        case "merge":
            (group,) = (group for group in merged_labels(candidate) if names[0] in group)
            return f"treats {listed(group)} alike"
        case "category":
            categories = subjects(candidate, "category")
            which = "categories" if len(categories) > 1 else "category"
            return f"treats words alike within the {which} {listed(categories)}"
        case "last":
            return "generalizes over depth, since only the last label counts"
        case "repeats":
            return f"generalizes over repeats of {listed(subjects(implied(candidate), 'repeats'))}"
        case "file" if names[0] == DEEP:
            return "goes by the last label, but only down to the depths of training"
        case "compound" | "arrangement" if names[0] in COMPOUNDS:
            return f"fails on new {names[0]} compounds"
        case _:
            return f"follows {names[0]}"
