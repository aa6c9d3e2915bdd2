"""Which of a query's results a number or a name refers to.

A query's results are the items of its SELECT list, and are numbered from 1. After
`SELECT port, count(*) AS n`, both `ORDER BY 2` and `ORDER BY n` mean the second. A term is one item
of ORDER BY or GROUP BY. The queries are sqlglot's trees, in which `.this` is a node's first operand
and `.expression` its second.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sqlglot import exp

_MOST_DIGITS = 9  # that are read of a number, since `int` refuses one of thousands of digits


def result_number(term: exp.Expr, results: Sequence[exp.Expr], *, by_alias: bool) -> int | None:
    """The result that a term names by its number or, if `by_alias`, by its alias."""
    term = term.unnest()  # without its brackets
    if isinstance(term, exp.Literal) and term.is_int:
        number = int(term.name[:_MOST_DIGITS])
        # A star stands for an unknown number of results, so none can be counted past it.
        is_past_star = any(result.is_star for result in results[:number])
        return number if 0 < number <= len(results) and not is_past_star else None
    if by_alias and isinstance(term, exp.Column) and not term.table:
        for number, result in enumerate(results, 1):
            if result.alias.lower() == term.name.lower():
                return number
    return None


def compound_result_number(term: exp.Expr, query: exp.SetOperation) -> int | None:
    """The result that a term names in the ORDER BY of a UNION, INTERSECT or EXCEPT.

    There a term may name, or repeat, a result of any side. The first side that has it decides.
    """
    for side in _sides(query):
        if number := result_number(term, side.selects, by_alias=True):
            return number
        for number, result in enumerate(side.selects, 1):
            if _text_without_table(result.unalias()) == _text_without_table(term):
                return number
    return None


def result_numbers(subquery: exp.Expr) -> dict[str, int]:
    """The number of each result of a subquery, by the name that the query around it uses."""
    names = subquery.alias_column_names  # as in `(SELECT …) AS t(a, b)`
    if not names and isinstance(subquery.this, exp.Query):
        names = [result.output_name for result in subquery.this.selects]
    numbers: dict[str, int] = {}
    for number, name in enumerate(names, 1):
        if name != "*":
            numbers.setdefault(name.lower(), number)
    return numbers


def _sides(query: exp.SetOperation) -> Iterator[exp.Select]:
    """The SELECTs of a chain of set operations, from left to right."""
    stack: list[exp.Expr] = [query]
    while stack:
        side = stack.pop().unnest()
        if isinstance(side, exp.SetOperation):
            stack += [side.expression, side.this]
        elif isinstance(side, exp.Select):
            yield side


def _text_without_table(term: exp.Expr) -> str:
    return (term.name if isinstance(term, exp.Column) else term.sql()).lower()
