"""What the names in a query stand for. No schema is read, so only the query itself can say.

Two queries that differ only in their aliases must give one tree. So `T1.name` is traced back to its
source, the table or subquery behind `T1`, and the alias of a result (an item of the SELECT list)
to that result. A `Scope` holds the names that can be used at one place, and each nested query makes
a new one from the one around it.

Without its alias, a source needs something else to tell it from another of the same table:

    FROM t AS a JOIN t AS b                     a and b each get a variable, "1" and "2"
    FROM t AS a WHERE … (SELECT … FROM t AS b)  inside the brackets, b has distance 0 and a has 1

The queries are sqlglot's trees, in which `.this` is a node's first operand.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlglot import exp

from logic.corpus.notations.sql.results import result_numbers


@dataclass(frozen=True)
class Relation:
    """A source of rows that a query selects from: a table or a subquery."""

    #: What the tree calls it: a table's name, `subquery`, or `with1` for the first of a WITH.
    word: str
    #: The number of each result of a subquery, from 1, by its name.
    results: Mapping[str, int] = field(default_factory=dict)
    #: If its query has several sources with this word: this one's variable.
    variable: str = ""
    #: Seen from a subquery: how many nearer queries have a source with this word too.
    distance: int = 0
    #: Its number among its query's sources, from 1, if their order counts.
    place: int | None = None


@dataclass(frozen=True)
class Scope:
    """The names that can be used at some place in a query. All are in lower case."""

    #: The sources of this query, and of those around it, by their aliases or else their names.
    visible_sources: Mapping[str, Relation] = field(default_factory=dict)
    #: The sources of this query alone, by the `id` of their nodes.
    sources_by_node: Mapping[int, Relation] = field(default_factory=dict)
    #: The subqueries that WITH names.
    common_tables: Mapping[str, Relation] = field(default_factory=dict)
    #: How many there are, with those that a nearer one of the same name hides.
    common_table_count: int = 0
    #: The results that this clause may call by their aliases.
    aliases: Mapping[str, exp.Expr] = field(default_factory=dict)

    def after_with_clause(self, query: exp.Query) -> Scope:
        """The scope at the start of a nested query: with its common tables, and no aliases."""
        common_tables = dict(self.common_tables)
        for number, table in enumerate(query.ctes, self.common_table_count + 1):
            common_tables[table.alias.lower()] = Relation(f"with{number}", result_numbers(table))
        count = self.common_table_count + len(query.ctes)
        return replace(self, common_tables=common_tables, common_table_count=count, aliases={})

    def selecting_from(
        self, nodes: Sequence[exp.Expr], unused_variables: Iterator[int], *, has_order: bool
    ) -> Scope:
        """The scope inside a nested query whose sources are these nodes.

        `has_order` says that the order of the sources counts, as it does under `SELECT *`.
        """
        sources = [self._source(node) for node in nodes]
        word_counts = Counter(source.word for source in sources)
        visible = dict(self.visible_sources)
        for name, outer_source in self.visible_sources.items():
            if outer_source.word in word_counts:
                visible[name] = replace(outer_source, distance=outer_source.distance + 1)
        by_node = {}
        for place, (node, source) in enumerate(zip(nodes, sources, strict=True), 1):
            if word_counts[source.word] > 1:
                source = replace(source, variable=str(next(unused_variables)))
            if has_order:
                source = replace(source, place=place)
            visible[node.alias_or_name.lower()] = by_node[id(node)] = source
        return Scope(visible, by_node, self.common_tables, self.common_table_count)

    def with_aliases_of(self, query: exp.Select, known_columns: frozenset[str]) -> Scope:
        """The scope of the clauses that may call the query's results by their aliases.

        There a column goes before an alias of the same name, as in `sum(seats) AS seats`.
        """
        aliased_results = [result for result in query.selects if isinstance(result, exp.Alias)]
        if not aliased_results:
            return self
        columns = known_columns | self._evident_columns(query)
        aliases: dict[str, exp.Expr] = {}
        for result in aliased_results:
            if result.alias.lower() not in columns:
                aliases.setdefault(result.alias.lower(), result.this)
        return replace(self, aliases=aliases)

    def without_aliases(self) -> Scope:
        return replace(self, aliases={})

    def without_aliases_of_aggregates(self) -> Scope:
        aliases = {
            name: result for name, result in self.aliases.items() if not result.find(exp.AggFunc)
        }
        return replace(self, aliases=aliases)

    def source_of(self, column: exp.Column) -> Relation | None:
        """A bare column belongs to the only source, or to the only subquery with such a result."""
        if column.table:
            return self.visible_sources.get(column.table.lower())
        sources = list(self.sources_by_node.values())
        if len(sources) > 1:
            sources = [source for source in sources if column.name.lower() in source.results]
        return sources[0] if len(sources) == 1 else None

    def table(self, node: exp.Table) -> Relation:
        name = ".".join(part.name for part in node.parts).lower()
        return self.common_tables.get(name) or Relation(name)

    def _source(self, node: exp.Expr) -> Relation:
        if isinstance(node, exp.Table):
            return self.table(node)
        return Relation("subquery", result_numbers(node))

    def _evident_columns(self, query: exp.Select) -> set[str]:
        """The names that must be columns: its subqueries' results, and what its own results use."""
        columns = {name for source in self.sources_by_node.values() for name in source.results}
        for result in query.selects:
            nodes = result.walk(prune=lambda node: isinstance(node, exp.Query))
            columns.update(node.name.lower() for node in nodes if isinstance(node, exp.Column))
        return columns
