"""From a training set and a collapse to new rows: swaps of words, and grafts of subtrees.

A *collapse* says which addresses (paths of labels in a tree) and which words count as the same. It
admits (address, word) pairs that training lacks. A *swap* supplies such a pair by replacing one
word of a training row, its *host*. A *graft* puts a subtree of one row in the place of another's.

Swaps get half the budget, then grafts are made, and swaps take what is left. Python only proposes
rows. The rules say what may stand where, and their *gates*, the tests of whether training licenses
an example, must admit each row.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from logic.analysis.augment.families import NotationFamily, family_of
from logic.analysis.augment.grafts import Grafts, Refusal
from logic.analysis.augment.hosts import Hosts, Slot
from logic.analysis.augment.neighbours import SeenCompany
from logic.analysis.augment.result import Augmented
from logic.analysis.augment.screen import MadeRow, Screen
from logic.analysis.augment.stock import Stock
from logic.analysis.augment.swaps import Swaps
from logic.analysis.augment.vocabulary import TrainingWords
from logic.corpus import Corpus, Inventory
from logic.corpus.inventory import NEUTRAL
from logic.corpus.notations import json_tree, recognise
from logic.errors import CorpusError, KanlogError
from logic.gc_pause import collector_paused
from logic.theory.collapses import CollapseSpec, files_of
from logic.theory.corpora import Corpora, theories_over
from logic.theory.quotient import Quotient
from logic.theory.theory import Criteria, Theory
from logic.theory.unedited import is_unedited

#: Without a budget, this many rows at most, or twice the training set if that is more.
USUAL_BUDGET = 50_000
MAX_ROWS = 1_000_000
MAX_RECURSION = 30
#: The gates may refuse what is proposed, so swaps are proposed this many times at most.
_ROUNDS = 3
#: How often a pair is offered to a user's compounds in a host that training does not suggest.
_BLIND_ROUNDS = 5


def augment(
    corpora: Corpora,
    collapse: CollapseSpec,
    *,
    depth: int | None,
    times: int,
    least_uses: int | None,
    budget: int | None,
    seed: int,
    progress: Callable[[str], object] | None,
) -> Augmented:
    """At most `budget` new rows that `collapse` admits. None has a test sentence.

    Each newly admitted pair is to be in `times` rows, and a word without dependents is to occur
    `least_uses` times in all. `depth` bounds a graft's recursion, and 0 means no grafts. An option
    that is None is chosen from the training set.
    """
    _check(depth, times, budget)
    twice_training = 2 * corpora.train.examples
    most_grafts = budget or twice_training
    budget = budget or min(max(USUAL_BUDGET, twice_training), MAX_ROWS)
    say = progress or (lambda text: None)
    with collector_paused(), _training_theory(corpora, collapse) as theory:
        say("aligning the sentences with their trees")
        training, notation = _with_forms(corpora.training)
        # `family` reads and edits this notation. `rules` has the collapse's classes and kinds.
        family, rules = family_of(training, notation), Quotient(theory)
        words = TrainingWords(family, rules.maps.kinds)  # what can be replaced, and its spelling
        hosts = Hosts(family, words, rules)  # which words may replace which
        screen = Screen(corpora, theory.collapse, family, say)  # checks every new row
        swaps = Swaps(family, hosts, screen, times, least_uses, seed)

        why_no_grafts = _why_no_grafts(family, theory, depth)
        grafted: list[MadeRow] = []
        refused: dict[Refusal, int] = {}
        if why_no_grafts:
            depth = 0
            _swap(swaps, rules, budget)
        else:
            # A treebank admits millions of swaps, which must leave room for the grafts.
            half = (budget + 1) // 2
            _swap(swaps, rules, half)
            swap_count = len(swaps.ledger.swaps)
            say("cutting the rows into subtrees")
            stock = Stock(family, rules)  # the subtrees, and where each fits
            depth = depth or min(stock.depth + 1, MAX_RECURSION)
            grafts = Grafts(family, stock, words, screen, depth, seed)
            grafted = grafts.make(min(most_grafts, budget - swap_count))
            refused = dict(grafts.refused)
            swaps_were_cut_short = swap_count == half
            if swaps_were_cut_short and swap_count + len(grafted) < budget:
                _swap(swaps, rules, budget - len(grafted))

        # Each newly admitted pair has no host, or was supplied, sought in vain, or never sought.
        rows_by_pair = swaps.ledger.supplied
        with_host = sum(len(hosts.wanted(address)) for address in swaps.addresses)
        sought_in_vain = len(swaps.sought - rows_by_pair.keys())
        return Augmented(
            theory.collapse.name,
            theory.collapse.control,
            times,
            budget,
            depth=depth,
            supplied=len(rows_by_pair),
            supplied_less_often=sum(rows < times for rows in rows_by_pair.values()),
            without_host=hosts.newly_admitted - with_host,
            without_sound_row=sought_in_vain,
            beyond_budget=with_host - len(rows_by_pair) - sought_in_vain,
            without_grafts=why_no_grafts,
            refused_grafts=refused,
            test_sentences=len(screen.left_out),
            unshown=words.unshown,
            swapped=swaps.ledger.swaps,
            grafted=grafted,
            training=training,
            inputs=[*corpora.inputs, *files_of([collapse])],
        )


def _check(depth: int | None, times: int, budget: int | None) -> None:
    if times < 1:
        raise KanlogError("each pair must be supplied at least once")
    if budget is not None and not 1 <= budget <= MAX_ROWS:
        raise KanlogError(f"the budget must be from 1 to {MAX_ROWS:,} rows")
    if depth is not None and not 0 <= depth <= MAX_RECURSION:
        raise KanlogError(f"the depth must be from 0 to {MAX_RECURSION}")


def _why_no_grafts(family: NotationFamily, theory: Theory, depth: int | None) -> str | None:
    """The reason why only words are swapped, or None if subtrees are grafted too."""
    if depth == 0:
        return "the depth is 0"
    if family.why_no_grafts:
        return family.why_no_grafts
    if not theory.collapse.address_files:
        return f"{theory.collapse.name} is no collapse of addresses"
    return None


def _swap(swaps: Swaps, rules: Quotient, budget: int) -> None:
    """Make swaps until there are `budget` of them, or no more can be made.

    A collapse may have *compounds*, which ask that training has a word next to its neighbours. Then
    the words that training has in the same company are proposed first. A user's own compounds may
    ask for more than that, or for less, so other hosts get their turn too.
    """
    theory = rules.theory
    if theory.site_kinds:  # there are compounds
        neighbours = SeenCompany(rules)
        for _ in range(_ROUNDS):
            swaps.fill_and_judge(budget, neighbours.narrowed)
        if not all(is_unedited(file) for file in theory.collapse.compound_files):
            for _ in range(_BLIND_ROUNDS):
                swaps.fill_and_judge(budget, _whole)
    else:
        swaps.fill_and_judge(budget, _whole)


def _whole(slot: Slot) -> list[Slot]:
    """A slot is some hosts that the same words may replace. This leaves it unnarrowed."""
    return [slot]


@contextmanager
def _training_theory(corpora: Corpora, collapse: CollapseSpec) -> Iterator[Theory]:
    """The rules over the training set alone, so that no test word leaks in."""
    if not corpora.test.examples:
        yield corpora.theory(collapse)
        return
    # The same training set, with an empty test set.
    with theories_over(
        corpora, corpora.train, Inventory(), Criteria(), corpora.training_trees, test_examples=()
    ) as theory_under:
        theory = theory_under(corpora.collapse(collapse))
        theory.check_effect()  # raises if none of a collapse file's rules applies
        yield theory


def _with_forms(corpus: Corpus) -> tuple[Corpus, str]:
    """A corpus whose examples all have a form's text to edit, and the notation of that."""
    if len({file.notation for file in corpus.inventory.files}) > 1:
        raise CorpusError("the files are in different notations", hint="pass one at a time")
    # `originals` are the files that it was read from. Examples made in Python have none.
    if corpus.originals:
        return corpus, corpus.inventory.notation
    forms = [example.form for example in corpus.examples]
    if all(forms) and (notation := recognise(forms[:1000])):
        return corpus, notation
    # Otherwise each is written as a JSON tree, in the notation that fits any tree.
    trees = [example._replace(form=json_tree.write_tree(example)) for example in corpus.examples]
    return replace(corpus, examples=trees), NEUTRAL
