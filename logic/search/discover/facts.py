"""The facts for rules/search/discover.lp: the part of a problem that some merges might change.

The search merges *classes* of addresses so as to admit more test examples. A *lack* is what some
examples have and training does not: *signatures* (the classes of a shape), and *demands* (a word in
a class). A word's *suppliers* are the classes in which training has it, and a signature's *rivals*
are those of training that merges might make its equal. pruning.py first drops the hopeless lacks.

The facts describe a small pair of corpora, as rules/corpus.lp does. In these, each class is one
address, each set of supplying classes is one word, and each lack is one test example.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from logic.search.discover.problem import (
    NOTHING,
    ClassSignature,
    Lack,
    MergeProblem,
    Partition,
    classes_in,
)
from logic.search.discover.pruning import Bound, sure_gain, within_reach
from logic.solver.terms import facts

#: For each predicate, the arguments of its facts.
_Relations = dict[str, Iterable[Sequence[int]]]

_GREATEST_WEIGHT = 2**31 - 1
#: The template of an example that lacks no signature.
_NO_TEMPLATE = -1


def merge_facts(problem: MergeProblem, made: Partition, merges: int, to_beat: int) -> str:
    """The search for this many merges, beyond those that are already made.

    Merges that admit fewer than `to_beat` examples, or fewer than others do, may be ruled out.
    """
    problem = problem.merged(made)
    reachable = within_reach(problem, merges)
    gain = to_beat - problem.wanted[NOTHING]
    if not (problem.apart or problem.rejected):  # these might forbid the merge that is sure
        gain = max(gain, sure_gain(problem.wanted))
    bound = Bound({lack: problem.wanted[lack] for lack in reachable}, 2 * merges, gain)
    lacks = [lack for lack in reachable if lack in bound.hopeful or lack in problem.rejected]

    rivals: dict[ClassSignature, set[ClassSignature]] = defaultdict(set)
    classes = set(problem.addresses)
    for lack in lacks:
        classes |= lack.needy_classes
        for signature, its_rivals in reachable[lack].items():
            rivals[signature].update(its_rivals)
            classes.update(signature.parent, signature.members)

    relations: _Relations = {
        "merges": [(merges,)],
        "address": [(class_,) for class_ in sorted(classes)],
        "next": pairwise(sorted(classes)),
        "apart": sorted(problem.apart),
        "worth": [(line, problem.wanted[lack]) for line, lack in enumerate(lacks)],
        "rejected": [(line,) for line, lack in enumerate(lacks) if lack in problem.rejected],
        "shortfall": [(class_, bound.shortfall(class_)) for class_ in sorted(classes)],
        "leeway": [(bound.leeway,)],
        **_of_words(problem, lacks),
        **_of_signatures(lacks, rivals, is_local=problem.signature_kind == "local"),
    }
    return "".join(facts(name, rows) for name, rows in relations.items())


def _of_words(problem: MergeProblem, lacks: Sequence[Lack]) -> _Relations:
    """Where training has each word, and where the examples have it."""
    demanded = (demand.suppliers for lack in lacks for demand in lack.demands)
    word = {suppliers: n for n, suppliers in enumerate(sorted({*problem.words, *demanded}))}
    positions = sorted(
        (line, demand.class_, word[demand.suppliers])
        for line, lack in enumerate(lacks)
        for demand in lack.demands
    )
    # Sizes only break ties, so they may be rounded to keep their products within 32 bits.
    greatest = max(problem.addresses.values(), default=0) * max(problem.words.values(), default=0)
    scale = 1 + greatest // _GREATEST_WEIGHT
    return {
        "train_address": [(class_,) for class_ in sorted(problem.addresses)],
        "address_size": sorted((c, size // scale) for c, size in problem.addresses.items()),
        "word_size": [(number, problem.words[suppliers]) for suppliers, number in word.items()],
        "seen": [(c, number) for suppliers, number in word.items() for c in classes_in(suppliers)],
        "tested": sorted({(class_, number) for _, class_, number in positions}),
        "position": positions,
    }


def _of_signatures(
    lacks: Sequence[Lack], rivals: Mapping[ClassSignature, set[ClassSignature]], *, is_local: bool
) -> _Relations:
    """Each signature as one piece, a family or a template, for the rules in rules/signatures/."""
    tested, trained = sorted(rivals), sorted(set().union(*rivals.values()))
    piece = {signature: number for number, signature in enumerate([*tested, *trained])}
    needed = [sorted(piece[signature] for signature in lack.signatures) for lack in lacks]
    seen_once = [(piece[signature], 1) for signature in trained]

    def members(signatures: Iterable[ClassSignature]) -> list[tuple[int, int]]:
        return [(piece[s], class_) for s in signatures for class_ in dict.fromkeys(s.members)]

    relations: _Relations = {
        "rival": sorted((piece[ours], piece[theirs]) for ours in rivals for theirs in rivals[ours])
    }
    if is_local:  # each example has a template of its own, with the families that it lacks
        return relations | {
            "template": [(line, line) for line in range(len(lacks))],
            "test_family": [(line, family) for line, its in enumerate(needed) for family in its],
            "family": [(number, *signature.parent) for signature, number in piece.items()],
            "family_child": members(piece),
            "family_count": seen_once,
        }
    return relations | {
        "template": [(line, its[0] if its else _NO_TEMPLATE) for line, its in enumerate(needed)],
        "test_template": [(piece[signature],) for signature in tested],
        "test_member": members(tested),
        "train_member": members(trained),
        "repeats": [
            (number, class_, times)
            for signature, number in piece.items()
            for class_, times in Counter(signature.members).items()
            if times > 1
        ],
        "observed": seen_once,
    }
