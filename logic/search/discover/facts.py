"""The facts for search/discover.lp: the part of a problem that some merges might change."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise

from logic.search.discover.problem import Case, MergeProblem, Partition, Piece, classes_in
from logic.search.discover.pruning import Bound, sure_gain, within_reach
from logic.solver.terms import facts

_Tables = dict[str, Iterable[Sequence[int]]]

_GREATEST_WEIGHT = 2**31 - 1


def merge_facts(problem: MergeProblem, before: Partition, merges: int, to_beat: int) -> str:
    """The search for this many merges, beyond those that are already made.

    Merges that admit fewer than `to_beat` examples, or than others do, may be ruled out.
    """
    problem = problem.merged(before)
    reachable = within_reach(problem, merges)
    gain = to_beat - problem.wanted[Case(frozenset(), frozenset())]
    if not (problem.apart or problem.rejected):
        gain = max(gain, sure_gain(problem.wanted))
    bound = Bound({case: problem.wanted[case] for case in reachable}, 2 * merges, gain)
    cases = [case for case in reachable if case in bound.cases or case in problem.rejected]
    rivals: dict[Piece, set[Piece]] = defaultdict(set)
    for piece, others in chain.from_iterable(reachable[case].items() for case in cases):
        rivals[piece].update(others)
    sizes, words = problem.addresses, problem.words
    asked = (bits for case in cases for _, bits in case.pairs)  # a rejected one may be new
    word = {bits: n for n, bits in enumerate(sorted({*words, *asked}))}
    positions = sorted((n, c, word[bits]) for n, case in enumerate(cases) for c, bits in case.pairs)
    members = (chain(*piece) for case in cases for piece in case.pieces)
    classes = sorted({*sizes, *(class_ for _, class_, _ in positions)}.union(*members))
    # Sizes only break ties, so they may be rounded to keep their products within 32 bits.
    scale = 1 + max(sizes.values(), default=0) * max(words.values(), default=0) // _GREATEST_WEIGHT
    tables: _Tables = {
        "merges": [(merges,)],
        "address": zip(classes),
        "next": pairwise(classes),
        "train_address": zip(sorted(sizes)),
        "address_size": sorted((class_, size // scale) for class_, size in sizes.items()),
        "word_size": [(n, words[bits]) for bits, n in word.items()],
        "seen": [(class_, n) for bits, n in word.items() for class_ in classes_in(bits)],
        "tested": sorted({position[1:] for position in positions}),
        "position": positions,
        "worth": [(n, problem.wanted[case]) for n, case in enumerate(cases)],
        "rejected": [(n,) for n, case in enumerate(cases) if case in problem.rejected],
        "shortfall": [(class_, bound.shortfall(class_)) for class_ in classes],
        "leeway": [(bound.leeway,)],
        "apart": sorted(problem.apart),
        **_piece_tables(cases, rivals, local=problem.signature == "local"),
    }
    return "".join(facts(name, rows) for name, rows in tables.items())


def _piece_tables(
    cases: Sequence[Case], rivals: Mapping[Piece, set[Piece]], *, local: bool
) -> _Tables:
    """The pieces as templates or as families, for the rules in signatures/."""
    pieces = [*sorted(rivals), *sorted(set().union(*rivals.values()))]
    number = {piece: n for n, piece in enumerate(pieces)}
    tested = len(rivals)  # these come first
    needs = [sorted(map(number.__getitem__, case.pieces)) for case in cases]
    supplied = [(n, 1) for n in range(tested, len(pieces))]
    members = [(n, *held) for piece, n in number.items() for held in Counter(piece.members).items()]
    tables: _Tables = {
        "rival": sorted((number[piece], number[o]) for piece in rivals for o in rivals[piece])
    }
    if local:
        return tables | {
            "template": [(n, n) for n in range(len(cases))],
            "test_family": [(n, family) for n, families in enumerate(needs) for family in families],
            "family": [(n, *piece.own) for piece, n in number.items()],
            "family_child": [(n, class_) for n, class_, _ in members],
            "family_count": supplied,
        }
    return tables | {
        "template": [(n, own[0] if own else -1) for n, own in enumerate(needs)],  # -1 needs nothing
        "test_template": zip(range(tested)),
        "test_member": [(n, class_) for n, class_, _ in members if n < tested],
        "train_member": [(n, class_) for n, class_, _ in members if n >= tested],
        "repeats": [(n, class_, times) for n, class_, times in members if times > 1],
        "observed": supplied,
    }
