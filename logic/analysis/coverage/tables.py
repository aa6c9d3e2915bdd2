"""Coverage laid out as tables.

Each `CollapseResult` has the verdicts under one *collapse*, a choice of what counts as the same:
how many test examples are admissible (their share is the *coverage*), and how many each *gate*, G1
to G4, stops. A *type* is the benchmark's name for what an example tests. A collapse's *cost*
is how much it lets in altogether, and the `Criteria` say how strict the gates are.
"""

from __future__ import annotations

from collections.abc import Sequence

from logic.analysis.coverage.tally import CollapseResult, Tally
from logic.presentation import Table, share
from logic.theory.theory import Criteria
from logic.theory.verdicts import VERDICTS

#: The six groups in which Maeda, Seiller and Oseki report COGS's 21 generalization types.
COGS_GROUPS = {
    "frame alternations": (
        "active_to_passive",
        "passive_to_active",
        "do_dative_to_pp_dative",
        "pp_dative_to_do_dative",
        "unacc_to_transitive",
        "obj_omitted_transitive_to_transitive",
    ),
    "argument-position shifts": (
        "subj_to_obj_common",
        "subj_to_obj_proper",
        "obj_to_subj_common",
        "obj_to_subj_proper",
        "only_seen_as_transitive_subj_as_unacc_subj",
        "only_seen_as_unacc_subj_as_obj_omitted_transitive_subj",
        "only_seen_as_unacc_subj_as_unerg_subj",
    ),
    "modifier position": ("obj_pp_to_subj_pp",),
    "clausal embedding": ("cp_recursion",),
    "primitive to role": (
        "prim_to_subj_common",
        "prim_to_subj_proper",
        "prim_to_obj_common",
        "prim_to_obj_proper",
        "prim_to_inf_arg",
    ),
    "modifier depth": ("pp_recursion",),
}

#: What the table of costs is for, to be printed beside it.
COSTS_EXPLAINED = (
    "This table is the price of coverage: if two collapses admit as many test examples, prefer the "
    "one that lets in less. Upper pairs are the (address, word) pairs that a collapse admits. "
    "Lower pairs are the safe ones: training has every word that counts as the same, at every "
    "address that counts as the same. log10 admitted counts the sentences that it admits on "
    "training's templates: 9 means a billion."
)


def tables(results: Sequence[CollapseResult], criteria: Criteria, with_cost: bool) -> list[Table]:
    """Coverage by type if there are types, by group on COGS, and the totals with their cost."""
    types = results[0].by_type.keys()
    chosen = []
    if any(types):  # an example without a type has ""
        title = f"Coverage by type, with the gate that stops most ({criteria})"
        chosen.append(_by_type(title, results))
    if types >= {name for group in COGS_GROUPS.values() for name in group}:
        chosen.append(_by_group(f"Range of coverage in the paper's groups ({criteria})", results))
    chosen.append(_totals(f"Totals ({criteria})", results))
    return [*chosen, _costs(results)] if with_cost else chosen


def long_table(results: Sequence[CollapseResult], criteria: Criteria, with_cost: bool) -> Table:
    """For a spreadsheet: a row for each collapse's totals, and one for each of its types."""
    names = ["signature", "collapse", "control", "scope", "type"]
    figures = [*VERDICTS, "coverage"]
    costs = [vars(result.cost) if with_cost else {} for result in results]  # by the column's name
    rows = []
    for result, cost in zip(results, costs, strict=True):
        # The totals have no type, and neither has an example in a corpus without types.
        tallies = {"": result} | {type_: tally for type_, tally in result.by_type.items() if type_}
        for type_, tally in tallies.items():
            scope = "type" if type_ else "all"
            about = [criteria.signature, result.collapse, result.control, scope, type_]
            rows.append([*about, *(getattr(tally, figure) for figure in figures), *cost.values()])
    header = [*names, *figures, *costs[0]]
    return Table(f"Coverage ({criteria})", header, rows, left=len(names))


def _by_type(title: str, results: Sequence[CollapseResult]) -> Table:
    def cell(tally: Tally) -> str:
        return f"{share(tally.coverage, 3)} {tally.dominant_gate or '  '}"

    rows = [
        [name or "(no type)", *(cell(result.by_type[name]) for result in results)]
        for name in results[0].by_type
    ]
    return Table(title, ["type", *(result.label for result in results)], rows)


def _by_group(title: str, results: Sequence[CollapseResult]) -> Table:
    def cell(result: CollapseResult, names: Sequence[str]) -> str:
        """The least and the greatest coverage among these types, or one figure if they agree."""
        shares = sorted(share(result.by_type[name].coverage, 3) for name in names)
        least, greatest = shares[0], shares[-1]
        return least if least == greatest else f"{least}–{greatest}"

    rows = [
        [group, *(cell(result, names) for result in results)]
        for group, names in COGS_GROUPS.items()
    ]
    return Table(title, ["group", *(result.label for result in results)], rows)


def _totals(title: str, results: Sequence[CollapseResult]) -> Table:
    verdicts = ["admissible", *max((result.gates for result in results), key=len)]
    rows = [
        [result.label, share(result.coverage), *(getattr(result, verdict) for verdict in verdicts)]
        for result in results
    ]
    return Table(title, ["collapse", "coverage", *verdicts], rows)


def _costs(results: Sequence[CollapseResult]) -> Table:
    header = ["collapse", "classes", "signatures", "upper pairs", "lower pairs", "log10 admitted"]
    rows = []
    for result in results:
        cost = result.cost
        counts = [cost.classes, cost.signatures, cost.upper_pairs, cost.lower_pairs]
        admitted = cost.log10_admitted
        rows.append([result.label, *counts, "none" if admitted is None else f"{admitted:.2f}"])
    return Table("What each collapse lets in, over the training addresses and words", header, rows)
