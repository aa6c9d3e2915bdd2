"""What the searches take from the gates, and when that lets them claim a proof.

The *gates* are the rules that judge an example: each asks whether training has one sort of its
*parts*, such as its words in their classes. A search that moves rows (`repair`, `split`) numbers
the parts once, under a fixed *collapse*, and gives the solver the gates' own rules over those
numbers. But a collapse may itself depend on the rows, and then a proof about the numbers proves
nothing.
"""

from __future__ import annotations

from collections.abc import Sequence

from logic.corpus import Example, Inventory
from logic.errors import KanlogError
from logic.solver.database import Program
from logic.solver.parse import shipped
from logic.solver.statement import Predicate, render
from logic.theory.judgement import Judgement
from logic.theory.theory import Criteria, SignatureKind, Theory
from logic.theory.unedited import is_unedited

_GATE_FILES = ("kan.lp", "gates.lp", "verdicts.lp", "extensions/plain.lp")


def gate_rules(signature: SignatureKind | None = None) -> str:
    """The shipped rules from the quotient to verdict/2.

    With a kind of signature, also those that derive the quotient, and each piece's features.
    """
    files = [*_GATE_FILES, *(["quotient.lp", f"signatures/{signature}.lp"] if signature else [])]
    program = Program(rule for name in files for rule in shipped(name).statements)
    goals = [Predicate(name, 2) for name in ("verdict", "feature", "supplies")]
    return "".join(f"{render(rule.pattern)}\n" for rule in program.slice(goals))


def count_admissible(theory: Theory, examples: Sequence[Example]) -> int:
    return Judgement(theory).admissible(examples)


def is_steady(theory: Theory, staying: Inventory, every: Inventory) -> bool:
    """Whether the parts that a search has numbered decide the verdicts, wherever it puts the rows.

    Only then is the solver's proof one about the real task. The rules must be those that the parts
    were written for, and moving rows must change no class, kind or compound. `every` counts all
    the rows, and `staying` those that are in the corpora in any case.
    """
    collapse = theory.collapse
    reads = {read.name for rule in collapse.statements for read in rule.reads}
    # Where a form does not give its words' tokens, they are learned from the training rows.
    if not theory.is_unedited or "train_address" in reads or "token" in reads:
        return False

    # A word's category is its most frequent one, and its features come from the rows that have it.
    has_ambiguous_word = len({word for word, _ in every.categories}) < len(every.categories)
    if "attr" in reads and (has_ambiguous_word or every.attributes != staying.attributes):
        return False

    # A user's rule may class an address by those below it. The shipped collapses never do.
    users_files = [file for file in collapse.files if not is_unedited(file)]
    users_rules = [rule for file in users_files for rule in file.statements]
    users_reads = {read.name for rule in users_rules for read in rule.reads}
    return users_reads.isdisjoint({"child", "prefix"}) or _addresses(every) == _addresses(staying)


def _addresses(inventory: Inventory) -> set[str]:
    return {address for address, _ in inventory.pairs}


def refuse_counting(criteria: Criteria, command: str) -> None:
    """Raise unless one training row is enough to supply a part, as a search over rows assumes."""
    if criteria.min_support > 1 or criteria.ordered:
        raise KanlogError(
            f"{command} cannot search under a minimum support or an ordered extension",
            hint="give criteria that name a signature only",
        )
