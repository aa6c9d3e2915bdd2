"""From a training set and a collapse to new rows: swaps of words, and grafts of subtrees.

A *collapse* says which addresses (paths of labels in a tree) and which words count as the same. It
admits (address, word) pairs that training lacks. A *swap* supplies such a pair by replacing one
word of a training row, its *host*. A *graft* puts a subtree of one row in the place of another's.

Swaps get half the budget, then grafts are made, and swaps take what is left. Python only proposes
rows: the *gates*, the rules' tests of whether training licenses an example, must admit each.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from logic.analysis.augment.families import NotationFamily, family_of
from logic.analysis.augment.grafts import Grafts
from logic.analysis.augment.hosts import Hosts, Slot
from logic.analysis.augment.neighbours import SeenCompany
from logic.analysis.augment.result import Augmented
from logic.analysis.augment.screen import Made, Screen
from logic.analysis.augment.stock import Stock
from logic.analysis.augment.swaps import Swaps
from logic.corpus import Corpus, Inventory
from logic.corpus.inventory import NEUTRAL
from logic.corpus.notations import json_tree, recognise
from logic.errors import CorpusError, KanlogError
from logic.gc_pause import collector_paused
from logic.theory.collapses import CollapseSpec, files_of
from logic.theory.corpora import Corpora, theories_over
from logic.theory.quotient import Quotient
from logic.theory.theory import Criteria, Theory

#: Without a budget, this many rows at most, or twice the training set if that is more.
USUAL_BUDGET = 50_000
MAX_ROWS = 1_000_000
MAX_RECURSION = 30
#: The gates may refuse what is proposed, so proposals are made this many times at most.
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
    most_grafts = budget or 2 * corpora.train.examples
    budget = budget or min(max(USUAL_BUDGET, 2 * corpora.train.examples), MAX_ROWS)
    say = progress or (lambda text: None)
    with collector_paused(), _training_theory(corpora, collapse) as theory:
        say("aligning the sentences with their trees")
        training, notation = _with_forms(corpora.training)
        # `family` reads and edits this notation. `rules` has the collapse's classes and kinds.
        family, rules = family_of(training, notation), Quotient(theory)
        hosts = Hosts(family, rules)  # which words may replace which
        screen = Screen(corpora, theory.collapse, family, say)  # checks every new row
        swaps = Swaps(family, hosts, screen, times, least_uses, seed)

        obstacle = _obstacle(family, theory, depth)
        # A treebank admits millions of swaps, which must leave room for the grafts.
        first_budget = budget if obstacle else (budget + 1) // 2
        _swap(swaps, rules, first_budget)
        grafted: list[Made] = []
        if not obstacle:
            say("cutting the rows into subtrees")
            stock = Stock(family, rules)  # the subtrees, and where each fits
            depth = depth or min(stock.depth + 1, MAX_RECURSION)
            grafts = Grafts(family, stock, hosts, screen, depth, seed)
            grafted = _graft(grafts, screen, min(most_grafts, budget - len(swaps.made)))
            # The swaps used up their half, and the grafts left some of the rest.
            if first_budget <= len(swaps.made) < budget - len(grafted):
                _swap(swaps, rules, budget - len(grafted))

        # Counts of pairs: those that some row could host, and those sought without success.
        hostable = sum(len(hosts.wanted(address)) for address in swaps.addresses)
        in_vain = len(swaps.sought - swaps.supplied.keys())
        return Augmented(
            theory.collapse.name,
            theory.collapse.control,
            times,
            budget,
            depth=0 if obstacle else depth or 0,
            supplied=len(swaps.supplied),
            supplied_less_often=sum(rows < times for rows in swaps.supplied.values()),
            without_host=hosts.newly_admitted - hostable,
            without_sound_row=in_vain,
            beyond_budget=hostable - len(swaps.supplied) - in_vain,
            without_grafts=obstacle,
            refused_grafts=dict(screen.refused),
            test_sentences=len(screen.left_out),
            unshown=hosts.unshown,
            swapped=swaps.made,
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


def _obstacle(family: NotationFamily, theory: Theory, depth: int | None) -> str | None:
    """Why only words are swapped, if that is so."""
    if depth == 0:
        return "the depth is 0"
    if not theory.collapse.address_files:
        return family.obstacle or f"{theory.collapse.name} is no collapse of addresses"
    return family.obstacle


def _swap(swaps: Swaps, rules: Quotient, budget: int) -> None:
    """Make swaps until there are `budget` of them, or no more can be made.

    A collapse may have *compounds*, which ask that training has a word next to its neighbours. Then
    the words that training has in the same company are proposed first. A user's own compounds may
    ask for more than that, or for less, so other hosts get their turn too.
    """
    if not rules.theory.site_kinds:  # no compounds
        swaps.fill(budget, _whole)
        return
    neighbours, files = SeenCompany(rules), rules.theory.collapse.compound_files
    for _ in range(_ROUNDS):
        swaps.fill(budget, neighbours.narrowed)
    if not all(file.name.startswith("rules/compounds/") for file in files):
        for _ in range(_BLIND_ROUNDS):
            swaps.fill(budget, _whole)


def _whole(slot: Slot) -> list[Slot]:
    """A slot is some hosts that the same words may replace. This leaves it unnarrowed."""
    return [slot]


def _graft(grafts: Grafts, screen: Screen, count: int) -> list[Made]:
    """Up to so many grafts that the gates admit."""
    admitted: list[Made] = []
    for _ in range(_ROUNDS):
        proposed = grafts.propose(count - len(admitted))
        verdicts = screen.admissible(proposed)
        admitted += [made for made, passes in zip(proposed, verdicts, strict=True) if passes]
        if all(verdicts):
            break
        screen.refused["gates"] += verdicts.count(False)
    return admitted


@contextmanager
def _training_theory(corpora: Corpora, collapse: CollapseSpec) -> Iterator[Theory]:
    """The rules over the training set alone, so that no test word leaks in."""
    if not corpora.test.examples:
        yield corpora.theory(collapse)
        return
    # The same training set, with an empty test set.
    sets = corpora.train, Inventory()
    with theories_over(corpora, *sets, Criteria(), corpora.training_trees, ()) as under:
        theory = under(corpora.collapse(collapse))
        theory.check_effect()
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
