"""What the searches take from the gates, and when that lets them claim a proof.

The *gates* are the rules that judge an example: each asks whether training has one sort of its
*parts*, such as "cat as an agent". What the parts are depends on the *collapse*: rule files that
say which words and which *addresses* (paths of labels in a tree) count as the same.

A search that moves rows (`repair`, `split`) numbers the parts once, and gives the solver the gates'
own rules over those numbers. But a collapse reads facts about the corpora, and moving rows may
change those. If it merges the words of one category, say, then adding rows can give a word another
most frequent category, and so give an example other parts. A proof about the old numbers then
proves nothing. `is_steady` says whether that is ruled out.
"""

from __future__ import annotations

from collections.abc import Sequence

from logic.corpus import Example, Inventory
from logic.errors import KanlogError
from logic.solver.parse import shipped
from logic.solver.program import Program
from logic.solver.statement import Predicate, render
from logic.theory.collapses import GIVEN
from logic.theory.judgement import Judgement
from logic.theory.theory import Criteria, SignatureKind, Theory
from logic.theory.unedited import is_unedited

_GATE_FILES = ("kan.lp", "gates.lp", "verdicts.lp", "extensions/plain.lp")

# Predicates that a collapse may read, by what they describe. Each of their facts holds for as long
# as its address, word or tree is in either corpus, whichever rows are trained on.
_ABOUT_ADDRESSES = {"address", "root", "child", "last", "path", "depth", "prefix", "subtype"}
_ABOUT_WORDS = {"word"}
_ABOUT_TREES = {"under", "beside", "node", "head", "top"}


def gate_rules(signature: SignatureKind | None = None) -> str:
    """The shipped rules from the quotient to verdict/2.

    The *quotient* is the atoms that say which parts the examples have, and which training has. With
    a kind of `signature`, the rules that derive those atoms from a corpus's facts are included.
    """
    files = [*_GATE_FILES, *(["quotient.lp", f"signatures/{signature}.lp"] if signature else [])]
    program = Program(rule for name in files for rule in shipped(name).statements)
    goals = [Predicate(name, 2) for name in ("verdict", "feature", "supplies")]
    return "".join(f"{render(rule.pattern)}\n" for rule in program.slice(goals))


def count_admissible(theory: Theory, examples: Sequence[Example]) -> int:
    return Judgement(theory).admissible(examples)


def is_steady(theory: Theory, staying: Inventory, every: Inventory, *, same_trees: bool) -> bool:
    """Whether the parts that a search has numbered decide the verdicts, wherever it puts the rows.

    `every` counts all the rows, and `staying` those that are in one of the corpora in any case.
    `same_trees` says that no row can join the corpora or leave both.

    Only the predicates that are named here are trusted. That leaves out `train_address`, and also
    `token`, `gap` and `corefers`, which may be learned from the training rows.
    """
    if not theory.is_unedited:  # the parts were numbered as the shipped gates judge them
        return False

    about_words = set(_ABOUT_WORDS)
    if _has_fixed_attributes(staying, every):
        about_words.add("attr")  # a word's category and features

    # A shipped file looks only at the address, word or tree that it is deriving something for.
    # sigma and tau are the collapse's own maps of addresses and of words.
    safe_in_shipped_file = _ABOUT_ADDRESSES | about_words | _ABOUT_TREES | {"sigma", "tau"}
    # A user's file may look at any other, as in "the deepest address". So none may come or go.
    safe_in_users_file: set[str] = set()
    if _addresses(staying) == _addresses(every):
        safe_in_users_file |= _ABOUT_ADDRESSES | {"sigma"}
    if _words(staying) == _words(every):
        safe_in_users_file |= about_words | {"tau"}
    if same_trees:
        safe_in_users_file |= _ABOUT_TREES

    shipped_files = {file.name for file in theory.collapse.files if is_unedited(file)}
    for rule in theory.collapse.statements:
        safe = safe_in_shipped_file if rule.file in shipped_files else safe_in_users_file
        # `GIVEN` is all that a file can read beside its own predicates.
        if any(predicate.name not in safe for predicate in rule.reads & GIVEN):
            return False
    return True


def _has_fixed_attributes(staying: Inventory, every: Inventory) -> bool:
    """Whether every word keeps its category and its features, whichever rows move.

    Its category is its most frequent one. `categories` counts each pair of a word and a category.
    """
    has_ambiguous_word = len({word for word, _ in every.categories}) < len(every.categories)
    return not has_ambiguous_word and every.attributes == staying.attributes


def _addresses(inventory: Inventory) -> set[str]:
    return {address for address, _ in inventory.pairs}


def _words(inventory: Inventory) -> set[str]:
    return {word for word, _ in inventory.categories}


def refuse_counting(criteria: Criteria, command: str) -> None:
    """Raise unless one training row is enough to supply a part, as a search over rows assumes."""
    if criteria.min_support > 1 or criteria.ordered:
        raise KanlogError(
            f"{command} cannot search under a minimum support or an ordered extension",
            hint="give criteria that name a signature only",
        )
