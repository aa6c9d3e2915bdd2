"""The rows to add under a collapse that is held fixed: a greedy proposal, then the solver.

A *collapse* says which words and which *addresses* (paths from a tree's root) count as the same.

A *part* is one thing that training must have for an example to be admissible, such as a word in a
class of addresses. The *pool* is the rows that may be added, so this is a set-cover problem.

Only the parts that training lacks matter here. A test example *needs* some of them, and a row of
the pool *offers* some. The example passes once the chosen rows offer all that it needs.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from logic.corpus import Example
from logic.search.counting import holders_of
from logic.search.gates import gate_rules
from logic.search.parts import PartNumber, Parts, example_facts, row_facts
from logic.search.repair.greedy import Needs, PartSet, cover_all, cover_most, union
from logic.search.repair.result import Addition, Gap
from logic.search.repair.wording import PartWording
from logic.search.runner import Search
from logic.solver.optimize import Choice, Problem
from logic.solver.terms import Compound, facts


class RepairPlan(NamedTuple):
    """The best rows that were found."""

    added: Sequence[Addition]
    #: By its line, how many examples need something that each row is the first to supply.
    needed_by: Mapping[int, int]
    #: How many examples are admissible with them, if adding them leaves the collapse as it is.
    admissible: int
    gaps: Sequence[Gap]  # the needed parts that no row of the pool offers


def plan_repair(
    parts: Parts,
    examples: Sequence[Example],
    pool: Sequence[Example],
    budget: int | None,
    search: Search,
) -> RepairPlan:
    """The fewest rows that admit all that the pool can admit, or else the best `budget` rows."""
    lacking = parts.lacking
    needs = [parts.of(example) & lacking for example in examples]
    offers = needs if pool is examples else [parts.of(row) & lacking for row in pool]
    offered = union(offers)
    can_be_met = Counter(need for need in needs if need and need <= offered)

    # Rows that offer the same of what is wanted are interchangeable, so the first stands for all.
    wanted = union(can_be_met)
    first_row: dict[PartSet, Example] = {}
    for offer, row in zip(offers, pool, strict=True):
        if useful := offer & wanted:
            first_row.setdefault(useful, row)
    chosen = _choose(list(first_row), can_be_met, parts.terms, budget, search)

    wording = PartWording(parts)
    examples_needing = holders_of(needs)  # for each part, the indices of the examples
    added, needed_by = [], {}
    supplied: set[PartNumber] = set()
    for offer in chosen:
        row, new = first_row[offer], offer - supplied
        added.append(Addition(row, sorted(wording.describe(part, row) for part in new)))
        needed_by[row.line] = len({index for part in new for index in examples_needing[part]})
        supplied |= offer
    gaps = [
        Gap(wording.describe(part, examples[indices[0]]), len(indices))
        for part, indices in examples_needing.items()
        if part not in offered
    ]
    return RepairPlan(
        added=added,
        needed_by=needed_by,
        admissible=sum(need <= supplied for need in needs),
        gaps=sorted(gaps, key=lambda gap: (-gap.examples, gap.part)),
    )


def _choose(
    offers: Sequence[PartSet],
    needs: Needs,
    terms: Mapping[PartNumber, Compound],
    budget: int | None,
    search: Search,
) -> list[PartSet]:
    """The offers to take, in the pool's order. `terms` has each part as the solver writes it."""
    chosen = cover_all(offers, needs)  # indices into `offers`
    if budget is not None and budget < len(chosen):
        chosen = cover_most(offers, needs, budget)
    else:
        budget = None  # it is enough for all, and the problem without a budget is easier

    def remember(choices: list[Choice]) -> None:
        """Take each better answer of the solver, whose choices are ("trained", (index,))."""
        chosen[:] = [index for _, (index,) in choices]
        supplied = union(offers[index] for index in chosen)
        gain = sum(examples for need, examples in needs.items() if need <= supplied)
        search.report(f"{len(chosen):,} rows admit {gain:,} more so far")

    problem = Problem(
        rules=gate_rules(),
        facts=partial(_facts, offers, needs, terms, budget),
        files=["search/chosen_rows.lp", "search/repair.lp"],
        choices=[("trained", 1)],
        proposal=[("trained", (index,)) for index in chosen],
    )
    with search:  # at the time limit this leaves the block, and `chosen` has the best so far
        search.solve(problem, remember)
    return [offers[index] for index in sorted(chosen)]


def _facts(
    offers: Sequence[PartSet],
    needs: Needs,
    terms: Mapping[PartNumber, Compound],
    budget: int | None,
) -> str:
    """What rules/search/repair.lp reads. Each offer is one row, and each need one example."""
    pooled = facts("pooled", [(index,) for index in range(len(offers))])
    pool = pooled + row_facts(dict(enumerate(offers)), terms)
    if budget is None:  # all must pass, as one example with all their parts would
        return pool + example_facts({0: union(needs)}, terms)
    worth = facts("worth", enumerate(needs.values())) + facts("budget", [(budget,)])
    return pool + worth + example_facts(dict(enumerate(needs)), terms)
