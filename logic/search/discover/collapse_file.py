"""A collapse with some of its classes merged, as an ordinary collapse file.

A *collapse* is clingo rules. Its sigma gives each address (a path of labels) a *class*, and its tau
gives each word a kind. The file that is written has the starting collapse's rules, with their sigma
renamed to `start`, and derives a new sigma from that. With agent and theme merged, it is like this:

    merge("agent", "agent+theme").
    merge("theme", "agent+theme").

    sigma(Address, Group) :- start(Address, Class), merge(Class, Group).
    sigma(Address, Class) :- start(Address, Class), not merge(Class, _).

    start(Address, Label) :- last(Address, Label).
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import count

from logic.solver.statement import Predicate
from logic.solver.terms import Compound, Value, quote, term
from logic.theory.collapses import EXPORTS, READABLE, SIGMA, TAU, Collapse
from logic.theory.rule_text import comment, declarations, rule_lines

#: What loading a collapse has renamed its sigma and its tau to.
_START_SIGMA, _START_TAU = EXPORTS[SIGMA], EXPORTS[TAU]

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

    Each of the `groups` lists classes to merge, as clingo terms. `names` has the name of every
    class of `start`, and `about` becomes the comment at the top.
    """
    renamed, merge_name = _predicate_names(start)
    start_name = renamed[_START_SIGMA]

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
    derives_sigma = any(_START_SIGMA in rule.heads for rule in start.statements)
    if not derives_sigma:  # the start is a collapse of words alone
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


def _predicate_names(start: Collapse) -> tuple[dict[Predicate, str], str]:
    """What the file calls the start's own predicates, and what it calls `merge`.

    The start may join several files, whose helper predicates have been kept apart by their `scope`.
    In one file, only names keep them apart. `READABLE` has the predicates that any file is given.
    """
    taken = {predicate.name for predicate in (*READABLE, SIGMA, TAU)}

    def claim(name: str) -> str:
        free = _free(name, taken)
        taken.add(free)
        return free

    helpers = {p for rule in start.statements for p in rule.heads | rule.reads if p.scope}
    renamed = {helper: claim(helper.name) for helper in sorted(helpers)}
    renamed |= {_START_SIGMA: claim("start"), _START_TAU: TAU.name}
    return renamed, claim("merge")


def _merge_rule(predicate: str, class_: Value, label: str) -> str:
    """The fact that puts a class in a group, or a rule if the class's term holds addresses.

    An address's own term differs from corpus to corpus, so the rule finds it by its path.

    >>> print(_merge_rule("merge", Compound("addr", ("ccomp.agent",)), "group"))
    merge(Address, "group") :- path(Address, "ccomp.agent").
    """
    body: list[str] = []

    def with_variables(value: Value) -> Value:
        """The term with a variable for each address, which a new literal of `body` looks up."""
        match value:
            case Compound("addr", (str(path),)):
                variable = f"Address{len(body) or ''}"
                body.append(f"path({variable}, {quote(path)})")
                return Compound(variable)
            case Compound(name, arguments):
                return Compound(name, tuple(map(with_variables, arguments)))
        return value

    head = f"{predicate}({term(with_variables(class_))}, {quote(label)})"
    return f"{head} :- {', '.join(body)}." if body else f"{head}."


def _free(name: str, taken: Collection[Value]) -> str:
    """The first of name, name_2, name_3, … that is not taken."""
    candidates: Iterator[str] = (f"{name}_{n}" if n > 1 else name for n in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)
