"""What the names in a query stand for. No schema is read, so only the query itself can say.

Two queries that differ only in their aliases must give one tree. So `T1.name` is traced back to its
source, the table or subquery behind `T1`, and an alias of a result to that result. A `Scope` holds
the names that can be used at one place, and each nested query makes a new one from the one around
it. A query's results are the items of its SELECT list, and are numbered from 1.

When a model's output is read, the gold query that it should equal gives a hint of the schema: its
`Vocabulary`. The queries are sqlglot's trees, in which `.this` is a node's first operand.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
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
        words = list(zip(gold.words, gold.categories, strict=True))
        return cls(
            frozenset(word.split(".", 1)[-1] for word, kind in words if kind == "column"),
            frozenset(word[1:-1] for word, kind in words if kind == "string"),
        )


def settle_double_quotes(query: exp.Expr, known: Vocabulary) -> None:
    """Turn into strings the double-quoted words that are no columns.

    SQLite takes "Kyle" for a column if there is one, and otherwise for a string. Spider relies on
    the second, and many models on the first. What is not `known` is judged by its place.
    """
    quoted = [
        column
        for column in query.find_all(exp.Column)
        if not column.table and column.this.meta.get(DOUBLE_QUOTED)
    ]
    aliases = {alias.alias.lower() for alias in query.find_all(exp.Alias)} if quoted else set()
    for column in quoted:
        is_column = column.name.lower() in known.columns | aliases
        is_string = column.name in known.strings
        if is_column == is_string:  # known as both, or as neither
            is_string = _stands_as_a_value(column)
        if is_string:
            column.replace(exp.Literal.string(column.name))


def _stands_as_a_value(column: exp.Column) -> bool:
    """As in `name = "Kyle"`, `IN ("a", "b")`, `THEN "yes"` and `strftime("%Y", day)`."""
    parent = column.parent
    if isinstance(parent, exp.Predicate):
        return column.arg_key != "this" and not isinstance(parent.this, exp.Literal)
    if isinstance(parent, exp.If | exp.Case):
        return column.arg_key != "this"
    return isinstance(parent, exp.Func | exp.DPipe) and not column.name[:1].isalpha()


@dataclass(frozen=True)
class Relation:
    """A source of rows that a query selects from: a table or a subquery."""

    #: What the tree calls it: a table's name, `subquery`, or `with1` for the first of a WITH.
    word: str
    #: The number of each result of a subquery, by its name.
    results: Mapping[str, int] = field(default_factory=dict)
    #: If the query has several sources with this word, as in a self-join: this one's variable.
    variable: str = ""
    #: Seen from a subquery: how many nearer queries have a source with this word too.
    distance: int = 0


@dataclass(frozen=True)
class Scope:
    """The names that can be used at some place in a query."""

    #: The sources of this query, and of those around it, by their aliases or else their names.
    sources: Mapping[str, Relation] = field(default_factory=dict)
    #: This query's own sources, by the `id` of their nodes.
    selected_from: Mapping[int, Relation] = field(default_factory=dict)
    #: The subqueries that WITH names.
    named: Mapping[str, Relation] = field(default_factory=dict)
    #: The results that this clause may call by their aliases.
    aliases: Mapping[str, exp.Expr] = field(default_factory=dict)

    def with_named(self, query: exp.Query) -> Scope:
        """The scope after a query's WITH clause."""
        named = dict(self.named)
        for table in query.ctes:
            named[table.alias.lower()] = Relation(f"with{len(named) + 1}", result_numbers(table))
        return replace(self, named=named)

    def inside(self, query: exp.Select, variables: Iterator[int]) -> Scope:
        """The scope of a query that stands in this one. `variables` gives unused numbers."""
        nodes = list(_source_nodes(query))
        sources = [self._source(node) for node in nodes]
        times = Counter(source.word for source in sources)
        # A source of an outer query gets further away if this query has one with its word.
        visible = {
            name: replace(source, distance=source.distance + (source.word in times))
            for name, source in self.sources.items()
        }
        selected_from = {}
        for node, source in zip(nodes, sources, strict=True):
            if times[source.word] > 1:
                source = replace(source, variable=str(next(variables)))
            visible[node.alias_or_name.lower()] = selected_from[id(node)] = source
        return Scope(visible, selected_from, self.named)

    def unaggregated(self) -> Scope:
        """The scope where the alias of an aggregate cannot be used."""
        plain = {name: to for name, to in self.aliases.items() if not to.find(exp.AggFunc)}
        return replace(self, aliases=plain)

    def source_of(self, column: exp.Column) -> Relation | None:
        """A bare column belongs to the only source, or to the only subquery with such a result."""
        if column.table:
            return self.sources.get(column.table.lower())
        sources = list(self.selected_from.values())
        if len(sources) > 1:
            sources = [source for source in sources if column.name.lower() in source.results]
        return sources[0] if len(sources) == 1 else None

    def table(self, node: exp.Table) -> Relation:
        name = ".".join(part.name for part in node.parts).lower()
        return self.named.get(name) or Relation(name)

    def _source(self, node: exp.Expr) -> Relation:
        if isinstance(node, exp.Table):
            return self.table(node)
        return Relation("subquery", result_numbers(node))


def usable_aliases(query: exp.Select, scope: Scope, known: Vocabulary) -> dict[str, exp.Expr]:
    """The results that later clauses may call by their aliases.

    There a column goes before an alias of the same name, as in `sum(seats) AS seats`.
    """
    aliased = [result for result in query.selects if isinstance(result, exp.Alias)]
    if not aliased:
        return {}
    columns = set(known.columns)
    for source in scope.selected_from.values():
        columns.update(source.results)
    for result in query.selects:
        below = result.walk(prune=lambda node: isinstance(node, exp.Query))
        columns.update(node.name.lower() for node in below if isinstance(node, exp.Column))
    aliases: dict[str, exp.Expr] = {}
    for result in aliased:
        aliases.setdefault(result.alias.lower(), result.this)
    return {name: result for name, result in aliases.items() if name not in columns}


def result_number(term: exp.Expr, results: Sequence[exp.Expr], *, by_alias: bool) -> int | None:
    """The result that a term of ORDER BY or GROUP BY names, by its number from 1 or its alias."""
    if isinstance(term, exp.Literal) and term.is_int:
        number = int(term.name[:9])  # `int` refuses thousands of digits
        is_known = 0 < number <= len(results) and not any(r.is_star for r in results[:number])
        return number if is_known else None
    if by_alias and isinstance(term, exp.Column) and not term.table:
        aliases = [result.alias.lower() for result in results]
        return aliases.index(term.name.lower()) + 1 if term.name.lower() in aliases else None
    return None


def compound_result_number(term: exp.Expr, query: exp.Expr) -> int | None:
    """The same for the ORDER BY of a UNION: a term may name, or repeat, a result of any side."""
    pending = [query]
    while pending:
        side = pending.pop().unnest()
        if isinstance(side, exp.SetOperation):
            pending += [side.expression, side.this]
        elif isinstance(side, exp.Select):
            if number := result_number(term, side.selects, by_alias=True):
                return number
            for number, result in enumerate(side.selects, 1):
                if _without_table(result.unalias()) == _without_table(term):
                    return number
    return None


def _without_table(term: exp.Expr) -> str:
    return (term.name if isinstance(term, exp.Column) else term.sql()).lower()


def result_numbers(subquery: exp.Expr) -> dict[str, int]:
    """The number of each result of a subquery, by the name that the query around it uses."""
    query = subquery.this
    selected = [r.output_name for r in query.selects] if isinstance(query, exp.Query) else []
    numbers: dict[str, int] = {}
    for number, name in enumerate(subquery.alias_column_names or selected, 1):
        if name != "*":
            numbers.setdefault(name.lower(), number)
    return numbers


def bracketed_join(node: exp.Expr) -> exp.Table | None:
    """For a source such as `(a JOIN b ON …)`, its first table, on which sqlglot hangs the joins."""
    while isinstance(node, exp.Subquery) and not node.alias:
        node = node.this
        if isinstance(node, exp.Table):
            return node
    return None


def _source_nodes(query: exp.Select) -> Iterator[exp.Expr]:
    """The tables and subqueries after FROM and JOIN, in order, with those of bracketed joins."""
    clauses = [query.args.get("from_"), *(query.args.get("joins") or ())]
    pending = [clause.this for clause in reversed(clauses) if clause]
    while pending:
        node = pending.pop()
        node = bracketed_join(node) or node
        yield node
        pending += [join.this for join in reversed(node.args.get("joins") or ())]
