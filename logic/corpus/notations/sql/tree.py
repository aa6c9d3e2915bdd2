"""A query as a tree in which nothing depends on an alias, or on an order that does not matter.

    SELECT T1.name FROM ferry AS T1 JOIN port ON port.id = T1.port WHERE 90 < T1.seats

becomes

    select(ferry.name, from=ferry, from=port, on=eq(side=port.id, side=ferry.port),
           where=gt(ferry.seats, 90))

A clause is a label, and an operator or a function is a word over numbered arguments. Children that
may come in any order share a label.

The input is sqlglot's tree, whose nodes keep their parts in `args`: the first operand under `this`.
A `Scope` says which table or result each name stands for at that place. Each node that is built has
a word, labelled children, a category such as `column`, and perhaps a mark: a detail that counts
only when two queries are compared.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from sqlglot import exp

from logic.corpus.example import VARIABLE
from logic.corpus.limits import MAX_DEPTH, MAX_POSITIONS, too_deep, too_many_positions
from logic.corpus.notations.sql import names
from logic.corpus.notations.sql.names import Relation, Scope, Vocabulary
from logic.corpus.tree import Tree

_Children = list[tuple[str, Tree]]

#: Nodes that only wrap what they hold.
_WRAPPERS = (exp.Paren, exp.Alias, exp.Subquery, exp.Where, exp.Having, exp.CTE)
#: The keys under which sqlglot keeps the arguments that are numbered.
_OPERANDS = ("this", "expression", "expressions")
#: The clauses that may call any result by its alias. WHERE may call only those with no aggregate.
_LATE_CLAUSES = ("group", "having", "order")
#: The keys that say nothing of the query's own: aliases, and sqlglot's notes on the dialect.
_UNSAID = {"alias", "nulls_first", "big_int", "safe", "typed", "negate"}
#: Each comparison, and what it becomes when its sides change places.
_MIRRORED = {
    "gt": "lt",
    "lt": "gt",
    "gte": "lte",
    "lte": "gte",
    **{word: word for word in ("eq", "neq", "is", "nullsafeeq", "nullsafeneq")},
}
#: Which side of a comparison comes first, by its category. Other expressions have the rank 1.
_RANKS = {"column": 0, "query": 2, "clause": 3, "number": 3, "string": 3}
_CATEGORIES = {
    "query": exp.Query,
    "connective": exp.Connector | exp.Not,
    "comparison": exp.Predicate,
    "aggregate": exp.AggFunc,
    "function": exp.Func | exp.Binary,
}


def tree_of(query: exp.Query, known: Vocabulary) -> Tree:
    """`known` has names that are sure to be columns, and so are not taken for aliases."""
    try:
        return _Builder(known).tree(query, Scope())
    except RecursionError:
        raise too_deep() from None


class _Builder:
    """Builds the tree of one query, within the limits on an example."""

    def __init__(self, known: Vocabulary) -> None:
        self._known = known
        self._variables = count(1)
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

    def _unwrapped_tree(self, node: exp.Expr, scope: Scope) -> Tree:
        if isinstance(node, exp.Literal):
            if node.is_string:
                return Tree(f"'{node.name}'", category="string")
            return Tree(node.name, category="number")
        if isinstance(node, exp.Column):
            return self._column(node, scope)
        if isinstance(node, exp.Star):
            return Tree("*", category="column")
        if isinstance(node, exp.Identifier):
            return Tree(node.name.lower() or "``", category="name")
        if isinstance(node, exp.Table) and node.name:
            return Tree(scope.table(node).word, category="table")
        if isinstance(node, exp.And | exp.Or):
            members = [(node.key, self.tree(part, scope)) for part in _members(node, type(node))]
            return Tree(node.key, members, "connective")
        if isinstance(node, exp.Select):
            return self._select(node, scope)
        if isinstance(node, exp.SetOperation):
            return self._compound(node, scope)
        if isinstance(node, exp.AggFunc):  # no aggregate stands inside another, even by its alias
            scope = scope.unaggregated()
        tree = Tree(_word(node), self._children(node, scope), _category(node))
        if tree.word in _MIRRORED and len(tree.children) == 2:
            tree = _oriented(tree)
        return Tree("not", [("1", tree)], "connective") if node.args.get("negate") else tree

    def _children(self, node: exp.Expr, scope: Scope, but: Sequence[str] = ()) -> _Children:
        """The operands by their numbers, and the other parts by sqlglot's keys for them."""
        children: _Children = []
        numbers = count(1)
        for key in (*_OPERANDS, *sorted(node.args.keys() - {*_OPERANDS, *_UNSAID})):
            value = None if key in but else node.args.get(key)
            for index, part in enumerate(value if isinstance(value, list) else [value], 1):
                if not isinstance(part, exp.Expr):
                    continue
                if key in _OPERANDS:
                    label = str(next(numbers))
                elif isinstance(value, list):
                    label = f"{key.removesuffix('s')}{index}"
                else:
                    label = key.removesuffix("_")
                if isinstance(part, exp.Ordered):
                    children.append((label, _directed(part, self.tree(part.this, scope))))
                else:
                    children.append((label, self.tree(part, scope)))
        return children

    def _column(self, column: exp.Column, scope: Scope) -> Tree:
        """A column as `table.column`. The alias of a result is replaced by that result."""
        name = column.name.lower()
        if not column.table and name in scope.aliases:
            return self.tree(scope.aliases[name], replace(scope, aliases={}))
        source = scope.source_of(column)
        if source is None and column.table:  # such as a table's name, where it has an alias
            return Tree(f"{column.table.lower()}.{name}", category="column", mark="no such table")
        if source is None:
            return Tree(name or "``", category="column")
        word = f"{source.word}.{source.results.get(name, name)}"
        return Tree(word, _copy_of(source), category="column", mark=str(source.distance or ""))

    def _select(self, query: exp.Select, around: Scope) -> Tree:
        around = replace(around.with_named(query), aliases={})
        scope = around.inside(query, self._variables)
        clauses = query.args
        apart = ("from_", "joins", "with_", "where", *_LATE_CLAUSES)
        children = self._children(query, scope, but=apart)
        with_aliases = replace(scope, aliases=names.usable_aliases(query, scope, self._known))
        if clauses.get("where"):
            children.append(("where", self.tree(clauses["where"], with_aliases.unaggregated())))
        if clauses.get("from_"):
            joins = clauses.get("joins") or []
            children += self._from_clause(clauses["from_"].this, joins, scope, around)
        if clauses.get("with_"):
            children.append(("with", self.tree(clauses["with_"], around)))
        for label in _LATE_CLAUSES:
            if clause := clauses.get(label):
                children.append((label, self._late_clause(clause, query, with_aliases)))
        # The results stay first. The clauses are put in the order of their labels.
        children.sort(key=lambda child: "" if child[0].isdecimal() else child[0])
        return Tree(_word(query), children, "query")

    def _late_clause(self, clause: exp.Expr, query: exp.Select, scope: Scope) -> Tree:
        """GROUP BY, HAVING or ORDER BY, with the results in place of their numbers and aliases."""
        if isinstance(clause, exp.Having):
            return self.tree(clause, scope)
        terms: _Children = []
        for index, written in enumerate(clause.expressions, 1):
            is_ordered = isinstance(written, exp.Ordered)
            term = written.this if is_ordered else written
            if number := names.result_number(term, query.selects, by_alias=is_ordered):
                tree = self.tree(query.selects[number - 1], replace(scope, aliases={}))
            else:
                tree = self.tree(term, scope)
            terms.append((str(index), _directed(written, tree) if is_ordered else tree))
        terms += self._children(clause, scope, but=("expressions",))
        return Tree(_word(clause), terms, "clause")

    def _compound(self, query: exp.SetOperation, around: Scope) -> Tree:
        """UNION, INTERSECT or EXCEPT. Its ORDER BY knows the results by their numbers alone."""
        scope = replace(around.with_named(query), aliases={})
        children = self._children(query, scope, but=("order",))
        if order := query.args.get("order"):
            terms: _Children = []
            for index, ordered in enumerate(order.expressions, 1):
                if number := names.compound_result_number(ordered.this, query):
                    term = Tree(f"result.{number}", category="column")
                else:
                    term = self.tree(ordered.this, scope)
                terms.append((str(index), _directed(ordered, term)))
            children.append(("order", Tree("order", terms, "clause")))
        return Tree(_word(query), children, "query")

    def _from_clause(
        self, first: exp.Expr, joins: Sequence[exp.Join], scope: Scope, around: Scope
    ) -> _Children:
        """Inner joins have no order: each table hangs by `from`, and each condition by `on`.

        Other joins are numbered. So are inner ones, once a RIGHT or FULL join makes order count.
        """
        if table := names.bracketed_join(first):
            first, joins = table, [*(table.args.get("joins") or ()), *joins]
        children = [("from", self._source(first, scope, around))]
        has_order = any(join.side in ("RIGHT", "FULL") for join in joins)
        numbers = count(1)
        for join in joins:
            source = self._source(join.this, scope, around)
            on = join.args.get("on")  # sqlglot writes a missing ON as ON TRUE
            parts = [part for part in _members(on, exp.And) if part != exp.true()] if on else []
            conditions = [("on", self.tree(part, scope)) for part in parts]
            conditions += [
                ("using", self.tree(name, scope)) for name in join.args.get("using") or ()
            ]
            # USING and NATURAL look at the tables before them, so their place counts among several.
            looks_back = len(joins) > 1 and (join.args.get("using") or join.method)
            is_inner = not (join.side or join.method) and join.kind in ("", "INNER", "CROSS")
            if is_inner and not (has_order or looks_back):
                children += [("from", source), *conditions]
            else:
                kind = "" if join.kind in ("INNER", "OUTER", "CROSS") else join.kind
                word = " ".join(filter(None, ("join", join.method, join.side, kind))).lower()
                joined = Tree(word, [("1", source), *conditions], "clause")
                children.append((f"join{next(numbers)}", joined))
        return children

    def _source(self, node: exp.Expr, scope: Scope, around: Scope) -> Tree:
        """A subquery in FROM sees the queries around its own, and not its neighbours."""
        if names.bracketed_join(node):
            return Tree("join", self._from_clause(node, [], scope, around), "clause")
        tree = self.tree(node, around if isinstance(node, exp.Subquery) else scope)
        return replace(tree, children=[*tree.children, *_copy_of(scope.selected_from[id(node)])])


def _unwrapped(node: exp.Expr) -> exp.Expr:
    def has_clauses(node: exp.Expr) -> bool:
        return any(value for key, value in node.args.items() if key not in ("this", "alias"))

    while isinstance(node, _WRAPPERS) and not has_clauses(node):
        node = node.this
    return node


def _members(node: exp.Expr, connective: type[exp.Expr]) -> Iterator[exp.Expr]:
    """The parts that a chain of AND, or of OR, joins, however it is bracketed."""
    links = connective, exp.Paren
    below = node.dfs(prune=lambda part: not isinstance(part, links))
    return (part for part in below if not isinstance(part, links))


def _word(node: exp.Expr) -> str:
    """An operator's name, with what keywords say of it, as in `union distinct`."""
    words = [node.key]
    for key, value in sorted(node.args.items()):
        if value is True and key not in _UNSAID:
            words.append(key.rstrip("_"))
        elif value and not isinstance(value, exp.Expr | list | bool):
            text = str(getattr(value, "name", value))
            words.append(text if isinstance(node, exp.JSONPathPart) else text.lower())
    return " ".join(words)


def _category(node: exp.Expr) -> str:
    return next((name for name, kind in _CATEGORIES.items() if isinstance(node, kind)), "clause")


def _directed(ordered: exp.Expr, term: Tree) -> Tree:
    """A term of ORDER BY under its direction, with a mark if nulls go to the unusual end."""
    is_descending = bool(ordered.args.get("desc"))
    mark = "nulls" if bool(ordered.args.get("nulls_first")) == is_descending else ""
    return Tree("desc" if is_descending else "asc", [("1", term)], "direction", mark)


def _oriented(comparison: Tree) -> Tree:
    """One tree for `90 < seats` and `seats > 90`."""
    sides = [side for _, side in comparison.children]
    left, right = (_RANKS.get(side.category, 1) for side in sides)
    mirrored = _MIRRORED[comparison.word]
    if left == right and mirrored == comparison.word:
        return replace(comparison, children=[("side", side) for side in sides])
    if left > right or (left == right and mirrored.startswith("gt")):
        return replace(comparison, word=mirrored, children=[("1", sides[1]), ("2", sides[0])])
    return comparison


def _copy_of(source: Relation) -> _Children:
    """In a self-join, a variable ties each column to its own copy of the table."""
    variable = Tree(VARIABLE, category="variable", mark=source.variable)
    return [("copy", variable)] if source.variable else []
