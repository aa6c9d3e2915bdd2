"""The facts for rules/search/discover.lp: the part of a problem that some merges might change.

An *address* is a place in a tree, and a *class* is some addresses that count as the same. The
search merges classes so as to admit more test examples. A *lack* is what some examples have and
training does not: *demands*, each a word in a class, and *signatures*. A signature is the classes
of a whole tree, as its `members`; or with local signatures those of a node's children, and the
node's own class as the only entry of `parent`. A word's *suppliers* are the classes in which
training has it, and a signature's *rivals* are those of training that merges might make its equal.

The facts describe a small pair of corpora, in the predicates of rules/corpus.lp. In these, each
class is one address, each set of supplying classes is one word, and each lack is one test example,
known by its line. Say that 30 examples have, in class 0, words that training has only in class 1.
They become line 0, and all those words become word 0:

    seen(1, 0).          training has word 0 at address 1
    position(0, 0, 0).   line 0 has, at address 0, word 0
    worth(0, 30).        line 0 stands for 30 examples

The search is kept small by counting, in pruning.py. A class that lacks a word must be merged with
another, so each example is shared out among the classes in which it lacks words, and no merges gain
more than the *shares* of their classes. Lacks that only poor classes could make good are left out.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from logic.search.discover.bits import numbers_in
from logic.search.discover.partition import Partition
from logic.search.discover.problem import NOTHING, ClassSignature, Lack, MergeProblem
from logic.search.discover.pruning import Bound, sure_gain
from logic.search.discover.reach import within_reach
from logic.solver.terms import facts

#: For each predicate, the arguments of its facts.
_Relations = dict[str, Iterable[Sequence[int]]]

#: clingo's integers wrap beyond this.
_GREATEST_WEIGHT = 2**31 - 1
#: The template of an example that lacks no signature.
_NO_TEMPLATE = -1


def merge_facts(problem: MergeProblem, made: Partition, merges: int, to_beat: int) -> str:
    """The search for this many merges, beyond those that are already made.

    Merges that admit fewer than `to_beat` examples, or fewer than others do, may be ruled out.
    None may join two classes that the problem keeps `apart`, or make good a `rejected` lack.
    """
    problem = problem.merged(made)
    reachable = within_reach(problem, merges)
    gain = to_beat - problem.wanted[NOTHING]  # those that lack nothing are admitted already
    # The best merges gain at least what the best single one does, unless a constraint forbids it.
    if not (problem.apart or problem.rejected):
        gain = max(gain, sure_gain(problem.wanted))
    examples_with = {lack: problem.wanted[lack] for lack in reachable}
    # The bound's *hopeful* lacks are those that merges with so much gain could make good.
    bound = Bound(examples_with, most_grouped=2 * merges, gain=gain)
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
        # The leeway is by how much the greatest shares together exceed the gain. Taking a class
        # with a smaller share uses up its shortfall, and merges that use more fall short.
        "shortfall": [(class_, bound.shortfall(class_)) for class_ in sorted(classes)],
        "leeway": [(bound.leeway,)],
        **_of_words(problem, lacks),
        **_of_signatures(lacks, rivals, is_local=problem.signature_kind == "local"),
    }
    return "".join(facts(name, rows) for name, rows in relations.items())


def _of_words(problem: MergeProblem, lacks: Sequence[Lack]) -> _Relations:
    """Where training has each word, and where the examples have it."""
    demanded = (demand.suppliers for lack in lacks for demand in lack.demands)
    word_of = {suppliers: n for n, suppliers in enumerate(sorted({*problem.words, *demanded}))}
    positions = sorted(
        (line, demand.class_, word_of[demand.suppliers])
        for line, lack in enumerate(lacks)
        for demand in lack.demands
    )
    # The sizes say how many real addresses and words each stands for. They only break ties, so
    # they may be scaled down to keep their products within clingo's integers.
    greatest = max(problem.addresses.values(), default=0) * max(problem.words.values(), default=0)
    scale = 1 + greatest // _GREATEST_WEIGHT
    return {
        "train_address": [(class_,) for class_ in sorted(problem.addresses)],
        "address_size": sorted((c, size // scale) for c, size in problem.addresses.items()),
        "word_size": [(word, problem.words[suppliers]) for suppliers, word in word_of.items()],
        "seen": [(c, word) for suppliers, word in word_of.items() for c in numbers_in(suppliers)],
        "tested": sorted({(class_, word) for _, class_, word in positions}),
        "position": positions,
    }


def _of_signatures(
    lacks: Sequence[Lack], rivals: Mapping[ClassSignature, set[ClassSignature]], *, is_local: bool
) -> _Relations:
    """Each signature as a numbered *piece*, for the rules in rules/signatures/.

    With local signatures a piece is a *family*, a node with its children, and a line may lack
    several. Otherwise it is a *template*, the shape of a whole tree, and a line lacks at most one.
    """
    tested, trained = sorted(rivals), sorted(set().union(*rivals.values()))
    piece_of = {signature: piece for piece, signature in enumerate([*tested, *trained])}
    lacked_pieces = {
        line: sorted(piece_of[signature] for signature in lack.signatures)
        for line, lack in enumerate(lacks)
    }
    # The rules want to know how often training has each piece, and once is enough.
    seen_once = [(piece_of[signature], 1) for signature in trained]

    def members(signatures: Iterable[ClassSignature]) -> list[tuple[int, int]]:
        """Each piece with each of its classes."""
        return [(piece_of[s], class_) for s in signatures for class_ in dict.fromkeys(s.members)]

    rival_pieces = sorted(
        (piece_of[signature], piece_of[rival])
        for signature in tested
        for rival in rivals[signature]
    )
    if is_local:  # each line has a template of its own, with the families that it lacks
        return {
            "rival": rival_pieces,
            "template": [(line, line) for line in lacked_pieces],
            "test_family": [
                (line, family) for line, families in lacked_pieces.items() for family in families
            ],
            "family": [(piece, *signature.parent) for signature, piece in piece_of.items()],
            "family_child": members(piece_of),
            "family_count": seen_once,
        }
    return {
        "rival": rival_pieces,
        "template": [
            (line, pieces[0] if pieces else _NO_TEMPLATE) for line, pieces in lacked_pieces.items()
        ],
        "test_template": [(piece_of[signature],) for signature in tested],
        "test_member": members(tested),
        "train_member": members(trained),
        "repeats": [  # only a multiset signature has a class several times
            (piece, class_, times)
            for signature, piece in piece_of.items()
            for class_, times in Counter(signature.members).items()
            if times > 1
        ],
        "observed": seen_once,
    }
