"""Lispress, as `lispress.lark` reads it, with one tree for all spellings of a program.

Lispress is the Lisp-like language of the SMCalFlow dialogues. It can spell one program in several
ways, so `_Rewriter` brings each node to one spelling while lark parses. `positions` then flattens
lark's tree. A node named `…_label` only gives its children their edge's label, and a `binder`
introduces a variable. These are the words of a program's tree:

>>> _, words, *_ = parse('(f #(Number 4.0) " tea " (get x0 #(Path "start")))')
>>> words
('f', '4', '"tea"', ':start', '<var>')
"""

from __future__ import annotations

import json
from functools import lru_cache
from typing import Any

from lark import Tree

from logic.corpus.example import Parsed
from logic.corpus.limits import FORMS_REMEMBERED
from logic.corpus.notations._grammar import LarkTree, positions, shipped_grammar
from logic.corpus.notations._terms import json_string

#: The wrappers of Lispress 1 that a bare literal stands for, and the rule of that literal.
_BARE_VALUES = {"Number": "number", "String": "string", "Boolean": "constant"}


class _Rewriter:
    """Each method is given the children of the rule with its name, as soon as that is parsed.

    Any type that is ascribed to a node, as in `^Long 4`, comes first among its children.
    """

    def string(self, children: list[Any]) -> LarkTree:
        """Escapes are JSON's, and spaces at the ends do not count."""
        *ascribed, text = children
        word = json.dumps(json_string(text).strip(), ensure_ascii=False)
        return Tree("string", [*ascribed, word])

    def number(self, children: list[Any]) -> LarkTree:
        """4 is 4.0, but not the long integer 4L."""
        *ascribed, text = children
        word = text if text.endswith("L") else repr(float(text)).removesuffix(".0")
        return Tree("number", [*ascribed, word])

    def value(self, children: list[Any]) -> LarkTree:
        """`#(Number 4)` is `4`."""
        *ascribed, kind, content = children
        if _BARE_VALUES.get(kind) == content.data:
            return Tree(content.data, [*ascribed, *content.children])
        return Tree("value", children)

    def function(self, children: list[Any]) -> LarkTree:
        """`(get x #(Path "start"))` is `(:start x)`."""
        match children:
            case [*types, "get", holder, Tree("value", ["Path", Tree("string", [str(key)])])]:
                field = key[1:-1]  # without its quotes
                if field.isalnum():
                    children = [*types, f":{field}", holder]
        return Tree("function", children)

    def type_arguments(self, types: list[Any]) -> LarkTree:
        """Their order counts, so their labels are type, type2, type3, …"""
        first, *others = types
        later = [Tree(f"type{number}_label", [type_]) for number, type_ in enumerate(others, 2)]
        return Tree("type_label", [first, *later])

    def body_label(self, statements: list[Any]) -> LarkTree:
        """Several statements run in order, as under `do`."""
        if len(statements) > 1:
            statements = [Tree("function", ["do", *statements])]
        return Tree("body_label", statements)

    def let(self, children: list[Any]) -> LarkTree:
        return _with_variables(Tree("let", children))

    def abstraction(self, children: list[Any]) -> LarkTree:
        return _with_variables(Tree("lambda", children))


def _with_variables(scope: LarkTree) -> LarkTree:
    """A let or a lambda, in which each use of a name that it binds is a variable.

    The grammar takes only x0, x1, … for variables, and so has read other bound names as constants.
    """
    binders = [child for child in scope.children if child.data == "binder"]
    names = {binder.children[-1] for binder in binders}
    for node in scope.iter_subtrees():
        if node.data == "constant" and node.children[-1] in names:
            node.data = "variable"
    return scope


_GRAMMAR = shipped_grammar("lispress.lark", _Rewriter())


@lru_cache(maxsize=FORMS_REMEMBERED)
def parse(form: str) -> Parsed:
    return positions(_GRAMMAR.parse(form))
