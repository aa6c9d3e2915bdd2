"""A query as a tree in which nothing depends on an alias, or on an order that does not matter.

    SELECT T1.name FROM ferry AS T1 JOIN port ON port.id = T1.port WHERE 90 < T1.seats

becomes

    select(ferry.name, from=ferry, from=port, on=eq(side=port.id, side=ferry.port),
           where=gt(ferry.seats, 90))

A clause is a label, and an operator or a function is a word over numbered arguments. Children that
may come in any order share a label. Each `Tree` has a word, labelled children, a category such as
`column`, and perhaps a mark: a detail that counts only when two queries are compared.

The input is sqlglot's tree, whose nodes keep their parts in `args`: the first operand under `this`.
A query's results are the items of its SELECT list, and its sources are the tables and subqueries
after FROM. A `Scope` says which source or result each name stands for at one place in the query.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from sqlglot import exp

from logic.corpus.example import VARIABLE
from logic.corpus.limits import MAX_DEPTH, MAX_POSITIONS, too_deep, too_many_positions
from logic.corpus.notations.sql import joins, operators, results
from logic.corpus.notations.sql.joins import JoinChain
from logic.corpus.notations.sql.names import Relation, Scope
from logic.corpus.tree import Tree

#: Subtrees, each under its label.
_Children = list[tuple[str, Tree]]

#: Nodes that only wrap what they hold.
_WRAPPERS = (exp.Paren, exp.Alias, exp.Subquery, exp.Where, exp.Having, exp.CTE)
#: The keys under which sqlglot keeps the arguments that are numbered.
_OPERANDS = ("this", "expression", "expressions")
#: The keys of a table's name, as in `catalog.db.this`.
_TABLE_NAME = ("catalog", "db", "this")
#: The clauses that may call any result by its alias. WHERE may call only those with no aggregate.
_LATE_CLAUSES = ("group", "having", "order")
_EMPTY_NAME = "``"


def tree_of(query: exp.Query, known_columns: frozenset[str]) -> Tree:
    """`known_columns` are names that are sure to be columns, and so are not taken for aliases."""
    try:
        return _Builder(known_columns).tree(query, Scope())
    except RecursionError:
        raise too_deep() from None


class _Builder:
    """Builds the tree of one query.

    It counts the nodes as it goes: aliases are written out, so a short query may have a huge tree.
    """

    def __init__(self, known_columns: frozenset[str]) -> None:
        self._known_columns = known_columns
        self._unused_variables = count(1)
        self._size = self._depth = 0

    def tree(self, node: exp.Expr, scope: Scope) -> Tree:
        self._size += 1
        self._depth += 1
        if self._size > MAX_POSITIONS:
            raise too_many_positions()
        if self._depth > MAX_DEPTH:
            raise too_deep()
        tree = self._unwrapped_tree(_unwrapped(node), scope)
        self._depth -= 1
        return tree

    # Expressions

    def _unwrapped_tree(self, node: exp.Expr, scope: Scope) -> Tree:
        if isinstance(node, exp.Literal):
            if node.is_string:
                return Tree(f"'{node.name}'", category="string")
            return Tree(node.name, category="number")
        if isinstance(node, exp.Column):
            return self._column(node, scope)
        if isinstance(node, exp.Star):  # it has children in such as BigQuery's `* EXCEPT (id)`
            return Tree("*", self._children(node, scope), "column")
        if isinstance(node, exp.Identifier):
            return Tree(node.name.lower() or _EMPTY_NAME, category="name")
        if isinstance(node, exp.Table) and node.name:  # it has children in such as `t PIVOT (…)`
            word = operators.word_of(node, scope.table(node).word)
            return Tree(word, self._children(node, scope, but=_TABLE_NAME), "table")
        if isinstance(node, exp.And | exp.Or):
            members = [(node.key, self.tree(part, scope)) for part in _members(node, type(node))]
            return Tree(node.key, members, "connective")
        if isinstance(node, exp.Select):
            return self._select(node, scope)
        if isinstance(node, exp.SetOperation):
            return self._compound(node, scope)
        return self._operation(node, scope)

    def _operation(self, node: exp.Expr, scope: Scope) -> Tree:
        """An operator, a function, or any other node that needs no special care."""
        if isinstance(node, exp.AggFunc):  # no aggregate stands inside another, even by its alias
            scope = scope.without_aliases_of_aggregates()
        children = self._children(node, scope)
        tree = Tree(operators.word_of(node), children, operators.category_of(node))
        tree = operators.oriented(tree)
        return Tree("not", [("1", tree)], "connective") if node.args.get("negate") else tree

    def _children(self, node: exp.Expr, scope: Scope, but: Sequence[str] = ()) -> _Children:
        """The trees of a node's parts, except for those under some keys."""
        children: _Children = []
        for label, part in _labelled_parts(node, but):
            if isinstance(part, exp.Ordered):
                tree = operators.under_direction(part, self.tree(part.this, scope))
            else:
                tree = self.tree(part, scope)
            children.append((label, tree))
        return children

    def _column(self, column: exp.Column, scope: Scope) -> Tree:
        """A column as `table.column`. The alias of a result is replaced by that result."""
        name = column.name.lower()
        if not column.table and name in scope.aliases:
            return self.tree(scope.aliases[name], scope.without_aliases())
        children = self._children(column.this, scope) if column.is_star else []
        source = scope.source_of(column)
        if source is None and column.table:  # such as a table's name, where it has an alias
            return Tree(f"{column.table.lower()}.{name}", children, "column", mark="no such table")
        if source is None:
            return Tree(name or _EMPTY_NAME, category="column")
        # A subquery's results go by their numbers, since their names may be aliases.
        word = f"{source.word}.{source.results.get(name, name)}"
        mark = str(source.distance) if source.distance else ""
        return Tree(word, children + _which_copy(source), "column", mark)

    # Queries

    def _select(self, query: exp.Select, outer: Scope) -> Tree:
        outer = outer.after_with_clause(query)
        chain = joins.chain_of(query)
        sources = list(chain.sources()) if chain else []
        has_order = len(sources) > 1 and joins.shows_order_of_sources(query)
        scope = outer.selecting_from(sources, self._unused_variables, has_order=has_order)
        late_scope = scope.with_aliases_of(query, self._known_columns)

        built_below = ("where", "from_", "joins", "with_", *_LATE_CLAUSES)
        children = self._children(query, scope, but=built_below)  # the results, LIMIT and the like
        if where := query.args.get("where"):
            children.append(("where", self.tree(where, late_scope.without_aliases_of_aggregates())))
        if chain:
            children += self._from_clause(chain, scope, outer)
        if with_clause := query.args.get("with_"):
            children.append(("with", self.tree(with_clause, outer)))
        for label in _LATE_CLAUSES:
            if clause := query.args.get(label):
                children.append((label, self._late_clause(clause, query, late_scope)))
        # The results stay first. The clauses are put in the order of their labels.
        children.sort(key=lambda child: "" if child[0].isdecimal() else child[0])
        return Tree(operators.word_of(query), children, "query")

    def _late_clause(self, clause: exp.Expr, query: exp.Select, scope: Scope) -> Tree:
        """GROUP BY, HAVING or ORDER BY, with the results in place of their numbers and aliases."""
        if isinstance(clause, exp.Having):
            return self.tree(clause, scope)
        children: _Children = []
        for index, written in enumerate(clause.expressions, 1):
            is_ordered = isinstance(written, exp.Ordered)
            term = written.this if is_ordered else written
            # Only in ORDER BY does an alias go before a column of the same name.
            if number := results.result_number(term, query.selects, by_alias=is_ordered):
                tree = self.tree(query.selects[number - 1], scope.without_aliases())
            else:
                tree = self.tree(term, scope)
            if is_ordered:
                tree = operators.under_direction(written, tree)
            children.append((str(index), tree))
        children += self._children(clause, scope, but=("expressions",))
        return Tree(operators.word_of(clause), children, "clause")

    def _compound(self, query: exp.SetOperation, outer: Scope) -> Tree:
        """UNION, INTERSECT or EXCEPT. Its ORDER BY knows the results by their numbers alone."""
        scope = outer.after_with_clause(query)
        children = self._children(query, scope, but=("order",))
        if order := query.args.get("order"):
            terms: _Children = []
            for index, ordered in enumerate(order.expressions, 1):
                if number := results.compound_result_number(ordered.this, query):
                    term = Tree(f"result.{number}", category="column")
                else:
                    term = self.tree(ordered.this, scope)
                terms.append((str(index), operators.under_direction(ordered, term)))
            children.append(("order", Tree("order", terms, "clause")))
        return Tree(operators.word_of(query), children, "query")

    # FROM

    def _from_clause(self, chain: JoinChain, scope: Scope, outer: Scope) -> _Children:
        """Joins that may come in any order add their sources as `from` and conditions as `on`.

        Each of the others is one child, under `join1`, `join2` and so on. `scope` has this query's
        sources, and `outer` is the scope without them.
        """
        children = [("from", self._source(chain.first, scope, outer))]
        numbers = count(1)
        for join in chain.joins:
            inner_chain = joins.chain_from(join.this)
            if inner_chain.joins:  # as in `JOIN (b JOIN c)`
                source = Tree("join", self._from_clause(inner_chain, scope, outer), "clause")
            else:
                source = self._source(inner_chain.first, scope, outer)
            conditions = self._join_conditions(join, scope)
            if chain.is_movable(join):
                children += [("from", source), *conditions]
            else:
                joined = Tree(joins.word_of(join), [("1", source), *conditions], "clause")
                children.append((f"join{next(numbers)}", joined))
        return children

    def _join_conditions(self, join: exp.Join, scope: Scope) -> _Children:
        conditions: _Children = []
        if on := join.args.get("on"):
            for part in _members(on, exp.And):
                if part != exp.true():  # sqlglot writes a missing ON as ON TRUE
                    conditions.append(("on", self.tree(part, scope)))
        for column in join.args.get("using") or ():
            conditions.append(("using", self.tree(column, scope)))
        return conditions

    def _source(self, node: exp.Expr, scope: Scope, outer: Scope) -> Tree:
        """A table or a subquery. Under `SELECT *` their order counts, so its place is its mark."""
        relation = scope.sources_by_node[id(node)]
        # A subquery in FROM sees the queries around its own, and not its neighbours.
        tree = self.tree(
            joins.lone_source(node), outer if isinstance(node, exp.Subquery) else scope
        )
        mark = f"source {relation.place} of *" if relation.place else ""
        return replace(tree, children=[*tree.children, *_which_copy(relation)], mark=mark)


def _unwrapped(node: exp.Expr) -> exp.Expr:
    def has_clauses(node: exp.Expr) -> bool:
        return any(value for key, value in node.args.items() if key not in ("this", "alias"))

    while isinstance(node, _WRAPPERS) and not has_clauses(node):
        node = node.this
    return node


def _labelled_parts(node: exp.Expr, but: Sequence[str]) -> Iterator[tuple[str, exp.Expr]]:
    """A node's operands under 1, 2, …, and then its other parts under sqlglot's keys for them.

    The parts in a list are numbered too: a CASE's `ifs` are `if1`, `if2` and so on.
    """
    operand_numbers = count(1)
    other_keys = sorted(node.args.keys() - {*_OPERANDS, *operators.IGNORED_KEYS})
    for key in (*_OPERANDS, *other_keys):
        if key in but:
            continue
        value = node.args.get(key)
        for index, part in enumerate(value if isinstance(value, list) else [value], 1):
            if not isinstance(part, exp.Expr):  # a keyword, which goes into the node's word
                continue
            if key in _OPERANDS:
                yield str(next(operand_numbers)), part
            elif isinstance(value, list):
                yield f"{key.removesuffix('s')}{index}", part
            else:
                yield key.removesuffix("_"), part


def _members(node: exp.Expr, connective: type[exp.Expr]) -> Iterator[exp.Expr]:
    """The parts that a chain of AND, or of OR, joins, however it is bracketed."""
    links = connective, exp.Paren
    below = node.dfs(prune=lambda part: not isinstance(part, links))
    return (part for part in below if not isinstance(part, links))


def _which_copy(source: Relation) -> _Children:
    """In a self-join, a variable ties each column to its own copy of the table."""
    if not source.variable:
        return []
    return [("copy", Tree(VARIABLE, category="variable", mark=source.variable))]
