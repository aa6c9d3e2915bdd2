"""The word and the category of an SQL operator, function or clause, and one way to write each.

The input is a node of sqlglot's tree. Its `key` is its class's name in lower case, such as `gt` for
`>`, and its `args` hold its operands and keywords. The output is a `Tree`: a word, labelled
children, a category, and perhaps a mark, which is a detail that counts only when two queries are
compared.
"""

from __future__ import annotations

from dataclasses import replace

from sqlglot import exp

from logic.corpus.tree import Tree

#: The keys of `args` that are left out: aliases, sqlglot's notes on the dialect, and two that are
#: said otherwise (`negate` as a node `not`, and `nulls_first` as a mark).
IGNORED_KEYS = {"alias", "big_int", "safe", "typed", "negate", "nulls_first"}

#: Each comparison, and what it becomes when its sides change places.
_MIRRORED = {
    "gt": "lt",
    "lt": "gt",
    "gte": "lte",
    "lte": "gte",
    **{word: word for word in ("eq", "neq", "is", "nullsafeeq", "nullsafeneq")},
}
#: Of a comparison's sides, the one whose category has the lower rank comes first.
_RANKS = {"column": 0, "query": 2, "clause": 3, "number": 3, "string": 3}
_RANK_OF_OTHERS = 1
#: The first category that fits a node is taken. If none does, it is "clause".
_CATEGORIES = {
    "query": exp.Query,
    "connective": exp.Connector | exp.Not,
    "comparison": exp.Predicate,
    "aggregate": exp.AggFunc,
    "function": exp.Func | exp.Binary,
}


def word_of(node: exp.Expr, name: str = "") -> str:
    """A node's name, by default its key, and then its keywords, as in `union distinct`."""
    words = [name or node.key]
    for key, value in sorted(node.args.items()):
        if value is True and key not in IGNORED_KEYS:
            words.append(key.rstrip("_"))
        elif value and not isinstance(value, exp.Expr | list | bool):  # a string, or a type's enum
            text = str(getattr(value, "name", value))
            is_case_sensitive = isinstance(node, exp.JSONPathPart)
            words.append(text if is_case_sensitive else text.lower())
    return " ".join(words)


def category_of(node: exp.Expr) -> str:
    return next((name for name, kind in _CATEGORIES.items() if isinstance(node, kind)), "clause")


def under_direction(ordered: exp.Expr, term: Tree) -> Tree:
    """A term of ORDER BY under `asc` or `desc`, with a mark if nulls go to the unusual end."""
    is_descending = bool(ordered.args.get("desc"))
    are_nulls_greatest = bool(ordered.args.get("nulls_first")) == is_descending
    mark = "nulls" if are_nulls_greatest else ""
    return Tree("desc" if is_descending else "asc", [("1", term)], "direction", mark)


def oriented(tree: Tree) -> Tree:
    """A comparison with its sides in a fixed order. Any other tree stays as it is.

    90 < seats    gt(seats, 90)          a column ranks before a number
    a < b         gt(b, a)               between equal ranks, `>` is preferred to `<`
    a = b         eq(side=a, side=b)     under one label, the order does not count
    """
    if tree.word not in _MIRRORED or len(tree.children) != 2:
        return tree
    (_, left), (_, right) = tree.children
    left_rank = _RANKS.get(left.category, _RANK_OF_OTHERS)
    right_rank = _RANKS.get(right.category, _RANK_OF_OTHERS)
    is_symmetric = _MIRRORED[tree.word] == tree.word
    if left_rank == right_rank and is_symmetric:
        return replace(tree, children=[("side", left), ("side", right)])
    if left_rank > right_rank or (left_rank == right_rank and tree.word in ("lt", "lte")):
        return replace(tree, word=_MIRRORED[tree.word], children=[("1", right), ("2", left)])
    return tree
