"""What a collapse file may read and must derive, as docs/collapses.md promises.

A *collapse file* says what counts as the same. It derives one or more of these:

    sigma(Address, Class)   merges addresses, which are paths of labels in a tree
    tau(Word, Kind)         merges words
    compound(Site, Term)    names a combination of words that training must have too

sigma and tau are its *maps*. A *site* is a place where words combine, such as a word with its
parent. The rules for compounds may read the sites, and the finished maps of the whole collapse. The
rules for maps may read neither.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from logic.errors import RuleError, did_you_mean
from logic.solver.parse import check_defined
from logic.solver.program import Program
from logic.solver.statement import Predicate, RuleFile, Statement
from logic.theory.sites import NODE_FACTS, SITES

SIGMA, TAU = Predicate("sigma", 2), Predicate("tau", 2)
#: A file's maps, and the names that linking gives them, under which kanlog's own rules read them.
EXPORTS = {SIGMA: Predicate("collapse_sigma", 2), TAU: Predicate("collapse_tau", 2)}
COMPOUND = Predicate("compound", 2)
#: involves(Site, Term, Node): a compound is also about this word of the example. A file that reads
#: single words (`NODE_FACTS`) may derive it, so that explanations point at them.
INVOLVES = Predicate("involves", 3)
#: What any rule of a collapse file may read.
READABLE = frozenset(
    [
        *(Predicate(name, 1) for name in ("address", "root", "train_address", "word")),
        *(Predicate(name, 2) for name in ("path", "last", "subtype", "depth", "prefix")),
        *(Predicate(name, 3) for name in ("child", "attr")),
    ]
)
#: What the rules for compounds may read without defining it.
GIVEN = frozenset({*READABLE, *SITES, *EXPORTS})
#: The file name of the rules by which a map that was entered in the REPL overrides that of a file.
PRECEDENCE_FILE = "precedence"


class FileRules(NamedTuple):
    """A file's rules, by their purpose."""

    for_maps: Sequence[Statement]
    for_compounds: Sequence[Statement]


def checked_rules(file: RuleFile) -> FileRules:
    """A file's rules by their purpose. It raises if they break the contract."""
    _check_spelling(file)
    maps = file.derives & EXPORTS.keys()
    if derives_compounds(file):
        for_maps = Program(file.statements).slice(maps)
        rules = FileRules(for_maps, [rule for rule in file.statements if rule not in for_maps])
    elif maps:
        rules = FileRules(file.statements, [])
    else:
        raise RuleError(
            "the file derives neither sigma(Address, Class) nor tau(Word, Kind)",
            file=file.name,
            hint="for example: sigma(Address, Label) :- last(Address, Label).\n"
            "or derive compound(Site, Term) from under/4, beside/6 or node/3",
        )
    check_defined(rules.for_maps, READABLE | file.defines)
    check_defined(rules.for_compounds, GIVEN | file.defines)
    return rules


def derives_compounds(file: RuleFile) -> bool:
    """Whether a file derives compound/2 in the sense above.

    One that reads no site may use that name for itself, since treebanks have such a label.
    """
    return COMPOUND in file.derives and _is_given_any(file, SITES)


def tagged_exports(file: RuleFile) -> list[Predicate]:
    """What a file derives about compounds. The other rules read it tagged with the file's name."""
    if not derives_compounds(file):
        return []
    if INVOLVES in file.derives and _is_given_any(file, NODE_FACTS):
        return [COMPOUND, INVOLVES]
    return [COMPOUND]


def _is_given_any(file: RuleFile, predicates: Sequence[Predicate]) -> bool:
    """Whether a file reads one of these predicates without defining it."""
    return not (file.reads - file.defines).isdisjoint(predicates)


def _check_spelling(file: RuleFile) -> None:
    """Raise if a head that nothing reads looks like sigma, tau or compound."""
    outputs = {*EXPORTS, COMPOUND} if _is_given_any(file, SITES) else {*EXPORTS}
    unused = file.derives - file.reads - outputs
    for statement in file.statements:
        for head in statement.heads & unused:
            if hint := did_you_mean(head.name.lower(), [output.name for output in outputs]):
                raise RuleError(
                    f"{head} is derived but never used",
                    file=statement.file,
                    line=statement.line,
                    hint=hint.replace("?", "/2?"),  # the slip may be in the number of arguments
                )
