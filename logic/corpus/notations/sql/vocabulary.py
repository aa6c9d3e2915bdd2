"""Which words of a query are columns and which are strings, when no schema is read.

SQLite takes "Kyle" in double quotes for a column if there is one, and otherwise for a string.
Spider's queries rely on the second, and many models on the first. When a model's output is read,
the gold (the query that it should equal) stands in for the schema. A word that the gold does not
settle is judged by its place in the query.

The queries are sqlglot's trees, in which `.this` is a node's first operand.
"""

from __future__ import annotations

from typing import NamedTuple

from sqlglot import exp

from logic.corpus.example import Example
from logic.corpus.notations.sql.syntax import DOUBLE_QUOTED


class Vocabulary(NamedTuple):
    """The columns, in lower case, and the strings that a gold query has."""

    columns: frozenset[str] = frozenset()
    strings: frozenset[str] = frozenset()

    @classmethod
    def of(cls, gold: Example) -> Vocabulary:
        columns, strings = set(), set()
        for word, category in zip(gold.words, gold.categories, strict=True):
            if category == "column":  # written as singer.name, or as name
                columns.add(word.split(".", 1)[-1])
            elif category == "string":  # written as 'Kyle'
                strings.add(word[1:-1])
        return cls(frozenset(columns), frozenset(strings))


def settle_double_quotes(query: exp.Expr, known: Vocabulary) -> None:
    """Turn into strings the double-quoted words that are no columns. sqlglot reads all as such."""
    quoted = [
        column
        for column in query.find_all(exp.Column)
        if not column.table and column.this.meta.get(DOUBLE_QUOTED)
    ]
    if not quoted:
        return
    column_names = known.columns | {alias.alias.lower() for alias in query.find_all(exp.Alias)}
    for column in quoted:
        is_column = column.name.lower() in column_names
        is_string = column.name in known.strings
        if is_column == is_string:  # known as both, or as neither
            is_string = _stands_as_a_value(column)
        if is_string:
            column.replace(exp.Literal.string(column.name))


def _stands_as_a_value(column: exp.Column) -> bool:
    parent = column.parent
    is_first_operand = column.arg_key == "this"
    if isinstance(parent, exp.Predicate):  # name = "Kyle" and IN ("a", "b"), but not 5 < "age"
        return not is_first_operand and not isinstance(parent.this, exp.Literal)
    if isinstance(parent, exp.If | exp.Case):  # THEN "yes"
        return not is_first_operand
    looks_like_a_name = column.name[:1].isalpha()
    is_argument = isinstance(parent, exp.Func | exp.DPipe)  # strftime("%Y", day), a || ", "
    return is_argument and not looks_like_a_name
