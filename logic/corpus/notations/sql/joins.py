"""The sources of a query, which are the tables and subqueries after FROM, and how they are joined.

The queries are sqlglot's trees. A node keeps its parts in `args`, and `.this` is its first operand.
sqlglot hangs a join in different places, depending on the brackets:

    FROM a JOIN b                  on the query
    FROM (a JOIN b)                on the table a, inside a `Subquery` that stands for the brackets
    FROM ((a JOIN b) JOIN c)       as before, and the join of c on the inner `Subquery`

A `JoinChain` is the same for all three: a first source, and the joins that follow it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlglot import exp


class JoinChain(NamedTuple):
    first: exp.Expr
    #: A join's `.this` is the source that it adds, which may itself be a chain in brackets. Its
    #: keywords are its `method` (NATURAL), its `side` (as LEFT) and its `kind` (as OUTER).
    joins: list[exp.Join]

    def sources(self) -> Iterator[exp.Expr]:
        """Every table and subquery, as written from left to right."""
        yield self.first
        for join in self.joins:
            yield from chain_from(join.this).sources()

    def is_movable(self, join: exp.Join) -> bool:
        """Whether one of its joins gives the same rows wherever it stands in the chain."""
        is_inner = not join.side and not join.method and join.kind in ("", "INNER", "CROSS")
        if len(self.joins) == 1:
            return is_inner
        return is_inner and not any(_depends_on_earlier_sources(rival) for rival in self.joins)


def chain_of(query: exp.Select) -> JoinChain | None:
    """A query's FROM clause, if it has one."""
    from_clause = query.args.get("from_")
    return chain_from(from_clause.this, _joins_on(query)) if from_clause else None


def chain_from(source: exp.Expr, later_joins: Sequence[exp.Join] = ()) -> JoinChain:
    """The chain that begins with a source. Brackets at the start change nothing, and are opened.

    >>> from sqlglot import parse_one
    >>> chain = chain_of(parse_one("SELECT x FROM ((a JOIN b) JOIN c) JOIN d"))
    >>> chain.first.name, [join.this.name for join in chain.joins]
    ('a', ['b', 'c', 'd'])
    """
    joins = [*_joins_on(source), *later_joins]
    while _is_brackets_around_source(source) and not source.alias:
        source = source.this
        joins = [*_joins_on(source), *joins]
    return JoinChain(source, joins)


def lone_source(source: exp.Expr) -> exp.Expr:
    """A source without the joins that hang on it, which its `JoinChain` has.

    Joins under an alias, as in `(a JOIN b) AS t`, are the subquery `SELECT * FROM a JOIN b`.
    """
    if _is_brackets_around_source(source) and chain_from(source.this).joins:
        return exp.Select(expressions=[exp.Star()], from_=exp.From(this=source.this.copy()))
    if _joins_on(source):
        source = source.copy()
        source.set("joins", None)
    return source


def shows_order_of_sources(query: exp.Select) -> bool:
    """Whether a query has the result `*`, which lists the columns of each source in turn.

    `EXISTS (SELECT * …)` only asks whether there is a row, so it shows no columns.
    """
    if not any(isinstance(result, exp.Star) for result in query.selects):
        return False
    user = query.parent
    while isinstance(user, exp.Subquery):  # further brackets
        user = user.parent
    may_number_columns = bool(query.args.get("group"))  # as in GROUP BY 1
    return may_number_columns or not isinstance(user, exp.Exists)


def word_of(join: exp.Join) -> str:
    """A join's keywords, as in `join natural left`, without those that change nothing."""
    kind = "" if join.kind in ("INNER", "OUTER", "CROSS") else join.kind
    return " ".join(filter(None, ("join", join.method, join.side, kind))).lower()


def _depends_on_earlier_sources(join: exp.Join) -> bool:
    """RIGHT and FULL add rows to all that stands before. USING and NATURAL seek columns there."""
    is_natural = bool(join.method)
    return join.side in ("RIGHT", "FULL") or is_natural or bool(join.args.get("using"))


def _joins_on(node: exp.Expr) -> list[exp.Join]:
    return node.args.get("joins") or []


def _is_brackets_around_source(node: exp.Expr) -> bool:
    """Whether it is as `(a JOIN b)` or `((SELECT 1) AS a)`, and not as `(SELECT 1)`."""
    if not isinstance(node, exp.Subquery):
        return False
    inner = node.this
    if isinstance(inner, exp.Subquery):
        return bool(inner.alias or _joins_on(inner)) or _is_brackets_around_source(inner)
    return isinstance(inner, exp.Table)
