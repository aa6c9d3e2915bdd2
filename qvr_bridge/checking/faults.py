"""Putting into words what the typing rules found wrong with a term.

The rules give only a node's number and the name of the rule that it breaks. This finds the node in
the term's *flat form* (a table with a row for each node), and its *shape* in the `ShapeTable`: what
the node is, and the argument place where it stands, which says what *sort* (type) belongs there.
The result reads `wrong sort at Fun[1].Call[0]: expected ..., found ...`.
"""

from __future__ import annotations

from bisect import bisect_left
from itertools import islice

from logic.errors import did_you_mean
from qvr_bridge.checking.flat import NONE, Flat, NodeColumn, VariableColumn, column
from qvr_bridge.checking.shapes import NodeShape, ShapeTable
from qvr_bridge.errors import IllFormedError
from qvr_bridge.signature import SignatureData
from qvr_bridge.terms import BOUND_VAR, Term, is_vector, plain_word, show_word

TermPath = tuple[tuple[str, int], ...]  # (operation, argument number), from the root down

SHOWN_STEPS = 8
SHOWN_CHARACTERS = 48
SHOWN_WORDS = 8
NEIGHBOURS = 3  # the words on each side, in sorted order, that are tried as a hint


def path_to(table: ShapeTable, flat: Flat, node: int) -> TermPath:
    """The operations above a node, from the root down, each with the argument taken."""
    shapes, parents = column(flat.nodes, NodeColumn.SHAPE), column(flat.nodes, NodeColumn.PARENT)
    steps = []
    while (place := table.shapes[shapes[node]].place).operation is not None:
        steps.append((place.operation.name, place.slot))
        node = parents[node]
    return tuple(reversed(steps))


def show_path(path: TermPath) -> str:
    """A path as `Fun[1].Call[0]`, without the middle of a long one."""
    steps = [f"{operation}[{slot}]" for operation, slot in path]
    half = SHOWN_STEPS // 2
    if len(steps) > SHOWN_STEPS + 1:
        steps[half:-half] = [f"({len(steps) - SHOWN_STEPS:,} more)"]
    return ".".join(steps) or "the root"


def subterm(term: object, path: TermPath) -> object:
    for _, slot in path:
        assert isinstance(term, Term)
        term = term.args[slot]
    return term


def brief(value: object) -> str:
    """A term or a bare value, cut short if it is long."""
    if isinstance(value, Term):
        text = "".join(islice(value.spelling(), SHOWN_CHARACTERS + 1))
    else:
        text = show_word(value) if plain_word(value) is not None else f"a {type(value).__name__}"
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[: SHOWN_CHARACTERS - 3]}..."


def term_error(
    table: ShapeTable, term: object, flat: Flat, node: int, rule: str, item: int
) -> IllFormedError:
    """The error for a node that breaks a typing rule. `item` is the term's place in its batch."""
    path = path_to(table, flat, node)
    shape = table.shapes[column(flat.nodes, NodeColumn.SHAPE)[node]]
    # The innermost variable in scope. Its level is the number of those outside it.
    scope = column(flat.nodes, NodeColumn.SCOPE)[node]
    in_scope = 0 if scope == NONE else column(flat.variables, VariableColumn.LEVEL)[scope] + 1
    expected, found, hint = _describe(table.signature, shape, rule, subterm(term, path), in_scope)
    return IllFormedError(
        f"{rule.replace('_', ' ')} at {show_path(path)}: expected {expected}, found {found}",
        rule=rule,
        path=path,
        expected=expected,
        found=found,
        item=item,
        hint=hint,
    )


def _describe(
    signature: SignatureData, shape: NodeShape, rule: str, value: object, in_scope: int
) -> tuple[str, str, str | None]:
    """What was expected, what was found, and a hint."""
    sort = signature.sort(shape.place.sort)
    noun = {"object": "a term", "data": "a word", "index": "an index"}[sort.kind]
    expected, found = f"{noun} of sort {sort.name}", brief(value)
    name = str(shape.subject)  # the operation, the word, or the sort of the variable reached
    match rule:
        case "unknown_operation" if sort.kind == "data":
            return expected, found, f'a word is written bare and in quotes, as in "{name[:20]}"'
        case "unknown_operation":
            operations = [operation.name for operation in signature.productions(sort.name)]
            hint = did_you_mean(name, [*signature.operations, BOUND_VAR])
            return (
                expected,
                found,
                hint or (f"{sort.name} has {_some(operations)}" if operations else None),
            )
        case "wrong_arity":
            wanted = signature.operations[name].arguments
            listed = f" ({', '.join(wanted)})" if wanted else ""
            return f"{counted(len(wanted), 'argument')} to {name}{listed}", str(shape.arity), None
        case "malformed_variable":
            return "BoundVar with one integer", found, None
        case "word_outside_vocabulary":
            hint = did_you_mean(found, _spelt_like(found, sort.spellings))
            words = list(map(show_word, (sort.vocab or ())[: SHOWN_WORDS + 1]))
            return expected, found, hint or f"{sort.name} has {_some(words)}"
        case "unbound_variable":
            if not in_scope:
                return expected, f"{found} with no variable in scope", None
            return f"an index from 0 to {in_scope - 1}", found, None
        case "variable_of_another_sort":
            hint = "indices count the variables of every sort, from the innermost"
            return expected, f"{found} of sort {name}", hint
    # What is left is `wrong_sort`.
    if isinstance(value, Term):
        return expected, f"{found} of sort {signature.operations[name].result}", None
    if is_vector(value):
        return expected, "a vector", "only a data sort with an open vocabulary takes one"
    return expected, found if plain_word(value) is None else f"the word {found}", None


def _spelt_like(text: str, spellings: tuple[list[str], list[str]]) -> set[str]:
    """The few words that start or end most like a text, as a vocabulary may be too long to scan.

    `spellings` are the words in sorted order, and the same with each word written backwards.
    """

    def around(key: str, ordered: list[str]) -> list[str]:
        place = bisect_left(ordered, key)
        return ordered[max(0, place - NEIGHBOURS) : place + NEIGHBOURS]

    forwards, backwards = spellings
    return {*around(text, forwards), *(word[::-1] for word in around(text[::-1], backwards))}


def counted(number: int, noun: str) -> str:
    """A number with its noun: 1 term, 2 terms, 3 losses."""
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def _some(names: list[str]) -> str:
    shown = ", ".join(names[:SHOWN_WORDS])
    return f"{shown}, ..." if len(names) > SHOWN_WORDS else shown
