"""A collapse with some of its classes merged, as an ordinary collapse file.

A collapse's sigma gives each address (a path of labels) a *class*. The file that is written has the
starting collapse's rules with their sigma renamed to `start`, a fact for each merged class, such as
`merge("agent", "agent+theme").`, and rules that derive the new sigma from the two.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count

from logic.solver.statement import Predicate
from logic.solver.terms import Compound, Value, quote, term
from logic.theory.collapses import EXPORTS, READABLE, SIGMA, TAU, Collapse
from logic.theory.rule_text import comment, declarations, rule_lines

_RULES = """\
sigma(Address, Group) :- {start}(Address, Class), {merge}(Class, Group).
sigma(Address, Class) :- {start}(Address, Class), not {merge}(Class, _).
"""
#: An address that the start does not map is a class of its own, and may be merged as one.
_UNMAPPED = (
    "sigma(Address, Group) :- {merge}(Address, Group), address(Address), not {start}(Address, _).\n"
)


def merged_collapse(
    start: Collapse, groups: Sequence[Sequence[Value]], names: Mapping[Value, str], about: str
) -> str:
    """The file's text. It holds the starting collapse's rules, so it needs no other file.

    `names` has every class of `start`, and `about` becomes the comment at the top.
    """
    taken = {predicate.name for predicate in (*READABLE, SIGMA, TAU)}

    def claim(name: str) -> str:
        """A name like this one that no other predicate of the file has."""
        free = _free(name, taken)
        taken.add(free)
        return free

    own = {p for rule in start.statements for p in rule.heads | rule.reads if p.scope}
    renamed = {p: claim(p.name) for p in sorted(own)}
    renamed |= {EXPORTS[SIGMA]: claim("start"), EXPORTS[TAU]: TAU.name}
    heads = {head for rule in start.statements for head in rule.heads}
    start_name, merge_name = renamed[EXPORTS[SIGMA]], claim("merge")

    def name(predicate: Predicate) -> str:
        return renamed.get(predicate, predicate.name)

    merges, labels = [], set(names)
    for group in groups:
        label = _free("+".join(names[class_] for class_ in group), labels)
        labels.add(label)
        merges += [_merge_rule(merge_name, class_, label) for class_ in group]
    rules = _RULES
    if any(":-" in rule for rule in merges):  # some merged class holds an address
        rules += _UNMAPPED
    if EXPORTS[SIGMA] not in heads:  # the start is a collapse of words alone
        rules += f"#defined {start_name}/2.\n"
    sections = [
        comment(about),
        comment(f"{merge_name}(Class, Group): the classes of one group are merged.")
        + "".join(f"{line}\n" for line in merges or [f"#defined {merge_name}/2."]),
        rules.format(start=start_name, merge=merge_name),
        comment(f"{start_name}(Address, Class): the starting collapse, {start.name}.")
        + declarations(start.statements, READABLE, name)
        + rule_lines(start.statements, name),
    ]
    return "\n".join(sections)


def _merge_rule(predicate: str, class_: Value, label: str) -> str:
    """The fact that puts a class in a group, or a rule if the class's term holds addresses."""
    body: list[str] = []

    def opened(value: Value) -> Value:
        """The term with a variable for each address, which a new literal of `body` looks up."""
        match value:
            case Compound("addr", (str(path),)):
                variable = f"Address{len(body) or ''}"
                body.append(f"path({variable}, {quote(path)})")
                return Compound(variable)
            case Compound(name, arguments):
                return Compound(name, tuple(map(opened, arguments)))
        return value

    head = f"{predicate}({term(opened(class_))}, {quote(label)})"
    return f"{head} :- {', '.join(body)}." if body else f"{head}."


def _free(name: str, taken: Collection[Value]) -> str:
    """The first of name, name_2, name_3, … that is not taken."""
    candidates: Iterator[str] = (f"{name}_{n}" if n > 1 else name for n in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)
