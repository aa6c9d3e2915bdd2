"""From a training set and a collapse to rows that supply the pairs which it newly admits."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from logic.analysis.augment.actions import Actions
from logic.analysis.augment.alignment import Alignment
from logic.analysis.augment.hosts import Hosts, Slot, by_company
from logic.analysis.augment.lemmas import Lemmas
from logic.analysis.augment.neighbours import Neighbours, admissible
from logic.analysis.augment.result import Augmented
from logic.analysis.augment.supply import Demand, Supply
from logic.analysis.augment.treebank import Treebank
from logic.corpus import Corpus, Inventory, write_form
from logic.corpus.inventory import NEUTRAL
from logic.corpus.notations import parser, properties, recognise
from logic.corpus.notations.json_tree import load_object
from logic.errors import CorpusError, KanlogError
from logic.gc_pause import collector_paused
from logic.presentation import json_text
from logic.theory.collapses import CollapseSpec, files_of
from logic.theory.corpora import Corpora, theories_over
from logic.theory.quotient import Quotient
from logic.theory.theory import Criteria, Theory

#: Without a budget, this many rows at most, or twice the training set if that is more.
USUAL_BUDGET = 50_000
MAX_ROWS = 1_000_000
#: How often a pair is offered to a user's compounds in a host that training does not suggest.
BLIND_ROUNDS = 5


def augment(
    corpora: Corpora,
    collapse: CollapseSpec,
    times: int,
    least_uses: int | None,
    budget: int | None,
    seed: int,
) -> Augmented:
    """See `Study.augment`."""
    if times < 1:
        raise KanlogError("each pair must be supplied at least once")
    if budget is None:
        budget = min(max(USUAL_BUDGET, 2 * corpora.train.examples), MAX_ROWS)
    if not 1 <= budget <= MAX_ROWS:
        raise KanlogError(f"the budget must be from 1 to {MAX_ROWS:,} rows")
    corpus, notation = _with_forms(corpora.training)
    with collector_paused(), _training_theory(corpora, collapse) as theory:
        alignment, rules = _alignment(corpus, notation), Quotient(theory)
        hosts = Hosts(alignment, rules)
        supply = Supply(
            corpus, alignment, hosts, parser(notation), Demand(times, least_uses, budget), seed
        )
        if theory.site_kinds:
            _fill_past_compounds(corpora, rules, supply)
        else:
            supply.fill(_whole)
        hostable = sum(len(hosts.wanted(address)) for address in supply.addresses)
        in_vain = len(supply.sought - supply.supplied.keys())
        made = sorted(supply.made, key=lambda each: each.row.line)
        return Augmented(
            theory.collapse.name,
            theory.collapse.control,
            times,
            budget,
            supplied=len(supply.supplied),
            supplied_less_often=sum(count < times for count in supply.supplied.values()),
            without_host=hosts.newly_admitted - hostable,
            without_sound_row=in_vain,
            beyond_budget=hostable - len(supply.supplied) - in_vain,
            unshown=hosts.unshown,
            examples=[each.example for each in made],
            rows=[each.row for each in made],
            training=corpus,
            inputs=[*corpora.inputs, *files_of([collapse])],
        )


def _fill_past_compounds(corpora: Corpora, rules: Quotient, supply: Supply) -> None:
    """Propose words that training has in the same company, and keep the rows that pass G4.

    A user's compounds may ask for more than that, or for less, so other hosts get their turn too.
    """
    collapse, neighbours = rules.theory.collapse, Neighbours(rules)
    divided: dict[int, list[Slot]] = {}

    def suggested(slot: Slot) -> list[Slot]:
        if id(slot) not in divided:
            divided[id(slot)] = list(by_company(slot, neighbours))
        return divided[id(slot)]

    is_shipped = all(file.name.startswith("rules/compounds/") for file in collapse.compound_files)
    for narrowed in [suggested] * 3 + ([] if is_shipped else [_whole] * BLIND_ROUNDS):
        start = len(supply.made)
        supply.fill(narrowed)
        if new := [each.example for each in supply.made[start:]]:
            supply.keep(start, admissible(corpora, collapse, Criteria(), new))


def _whole(slot: Slot) -> list[Slot]:
    return [slot]


@contextmanager
def _training_theory(corpora: Corpora, collapse: CollapseSpec) -> Iterator[Theory]:
    """The rules over the training set alone, so that no test word leaks in."""
    if not corpora.test.examples:
        yield corpora.theory(collapse)
        return
    sets = corpora.train, Inventory()
    with theories_over(corpora, *sets, Criteria(), corpora.training_trees, ()) as under:
        theory = under(corpora.collapse(collapse))
        theory.check_effect()
        yield theory


def _with_forms(corpus: Corpus) -> tuple[Corpus, str]:
    """A corpus whose examples all have a form's text to edit, and the notation of that."""
    if len({file.notation for file in corpus.inventory.files}) > 1:
        raise CorpusError("the files are in different notations", hint="pass one at a time")
    if corpus.originals:
        return corpus, corpus.inventory.notation
    forms = [example.form for example in corpus.examples]
    if all(forms) and (notation := recognise(forms[:1000])):
        return corpus, notation
    trees = [
        e._replace(form=json_text(load_object(write_form(e))["tree"])) for e in corpus.examples
    ]
    return replace(corpus, examples=trees), NEUTRAL


def _alignment(corpus: Corpus, notation: str) -> Alignment:
    about = properties(notation)
    file = corpus.inventory.files[0].path if corpus.inventory.files else None
    if corpus.outputs and notation != "scan":
        cause = "these forms are inputs, and there is no telling how their outputs would change"
        raise CorpusError(cause, file=file)
    if corpus.outputs:
        return Actions(corpus)
    if about.compared_as == "dependencies":
        return Treebank(corpus)
    if about.compared_as not in ("constituents", "slots"):  # those hold their sentences
        corpus = replace(corpus, examples=[e for e in corpus.examples if e.sentence])
    if not corpus.examples:
        raise CorpusError(
            "these rows have no sentences, so no parser could train on new ones",
            file=file,
            hint="name their column with --sentence-column",
        )
    return Lemmas(corpus) if "cogs" in (notation, about.addresses_of) else Alignment(corpus)
