"""SPARQL, as `sparql.lark` reads it, with its abbreviations written out.

    PREFIX : <http://x.org/> ASK { ?a :made M0 , M1 ; a :Potter }

has three triples. Each is a node whose word is its property path, such as `<http://x.org/made>`,
over a subject and an object.

So that two spellings of a query give one tree, `_Query` rewrites lark's tree: it expands prefixes
and lists, and gives literals and comparisons one spelling. `positions` then flattens the result.
There, a node named `subject_label` is no node, but the label `subject` on its children's edges.
Children under one label have no order, which is why all clauses stand under `where_label`.
"""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from itertools import count
from typing import Any
from urllib.parse import urljoin

from lark import Tree

from logic.corpus.example import Example, Parsed
from logic.corpus.limits import FORMS_REMEMBERED, too_deep
from logic.corpus.notations._grammar import LarkTree, positions, shipped_grammar
from logic.corpus.notations._terms import json_string

_GRAMMAR = shipped_grammar("sparql.lark")
#: The property that SPARQL also writes as `a`.
_TYPE = ("<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>", "rdf:type")
#: Each comparison, and what it becomes when its sides change places.
_MIRRORED = {"=": "=", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
#: The prefix of a name that was not expanded, in a word of a tree.
_PREFIX = re.compile(r'(?:^| )([^\s<":]*):')
_DECLARATION = re.compile(r"(?i)\bPREFIX\s*([^\s:]*):\s*<([^<>\s]*)>")


@lru_cache(maxsize=FORMS_REMEMBERED)
def parse(form: str) -> Parsed:
    return _Query({}, ()).read(form)


def parse_output(output: str, gold: Example) -> Parsed:
    """A model's query, read with the prefixes of the gold, which is the query that was expected.

    The output may use a prefix that only the gold declares. And a prefix that the gold leaves
    undeclared is not expanded in the output either, so that their names stay equal.
    """
    undeclared = {prefix for word in gold.words for prefix in _PREFIX.findall(word)}
    return _Query(dict(_DECLARATION.findall(gold.form)), undeclared).read(output)


class _Query:
    """Rewrites one query's tree. Names with a prefix in `unexpanded` are left as they are.

    `read` first takes the query's declarations into `_prefixes` and `_base`. It then gathers the
    triples and filters in `_clauses`, and numbers the `[ ]` among them from `_blank_nodes`.
    """

    def __init__(self, prefixes: Mapping[str, str], unexpanded: Collection[str]) -> None:
        self._prefixes = dict(prefixes)
        self._unexpanded = unexpanded
        self._base = ""
        self._blank_nodes = count()
        self._clauses: list[LarkTree] = []

    def read(self, form: str) -> Parsed:
        *declarations, query = _GRAMMAR.parse(form).children
        for declaration in declarations:
            *prefix, iri = declaration.children
            address = self._name(iri)[1:-1]  # without its < and >
            if not prefix:  # BASE
                self._base = address
            elif (name := prefix[0].removesuffix(":")) not in self._unexpanded:
                self._prefixes[name] = address
        *results, pattern = query.children
        try:
            for clause in pattern.children:
                if clause.data == "filter":
                    self._add_filter(*clause.children)
                else:
                    subject, *properties = clause.children
                    self._add_triples(self._term(subject), properties)
        except RecursionError:
            raise too_deep() from None
        where = Tree("where_label", self._clauses)
        return positions(Tree(query.data, [*map(self._term, results), where]))

    def _add_triples(self, subject: LarkTree, properties: list[LarkTree]) -> None:
        """Add a triple for each object of each property, as in `?a :made M0 , M1 ; a :Potter`."""
        for property_ in properties:
            verb, *objects = property_.children
            predicate: list[Any]
            if verb.data == "path":  # its tokens become the triple's word
                predicate = list(self._path(verb.children))
            else:  # a variable, which becomes a third child
                predicate = [Tree("property_label", [self._term(verb)])]
            for object_ in objects:
                ends = Tree("subject_label", [subject]), Tree("object_label", [self._term(object_)])
                self._clauses.append(Tree("relation", [*predicate, *ends]))

    def _add_filter(self, left: LarkTree, comparison: str, right: LarkTree) -> None:
        """Add a comparison in the one order that it shares with its mirror image."""
        sides: list[Any] = [self._term(left), self._term(right)]
        has_one_variable = [left.data, right.data].count("variable") == 1
        has_variable_last = has_one_variable and right.data == "variable"  # 3 < ?x is ?x > 3
        is_less_than = not has_one_variable and comparison.startswith("<")  # ?x < ?y is ?y > ?x
        if has_variable_last or is_less_than:
            comparison, sides = _MIRRORED[comparison], sides[::-1]
        # Under one label, the sides have no order. But ?x != ?x would lose one as a repeat.
        if not has_one_variable and comparison in ("=", "!=") and sides[0] != sides[1]:
            sides = [Tree("side_label", sides)]
        self._clauses.append(Tree("filter", [comparison, *sides]))

    def _term(self, node: LarkTree) -> LarkTree:
        """A term in its one spelling. `[ :p :o ]` becomes a new variable, and adds its triples."""
        parts: list[Any] = node.children
        match str(node.data):
            case "variable":
                return Tree("variable", [f"?{parts[0][1:]}"])  # $x is ?x
            case "constant":
                return Tree("constant", [self._name(parts[0])])
            case "literal":
                return Tree("literal", [self._literal(*parts)])
            case "count" | "count_distinct":
                return Tree(node.data, [self._term(parts[0])])
            case "named_count":
                return self._term(parts[0])
            case "blank" if parts:  # in a pattern, a blank node is a variable
                return Tree("variable", parts)
            case "blank" | "described":
                variable: LarkTree = Tree("variable", [f"[{next(self._blank_nodes)}]"])
                self._add_triples(variable, parts)
                return variable
        return node

    def _path(self, tokens: list[Any]) -> Iterator[str]:
        """The tokens of a property path, with each name in its one spelling."""
        for token in tokens:
            is_name = len(token) > 1 or token == ":"  # or else `a`, or an operator such as /
            name = self._name(token) if is_name else token
            yield "a" if name in _TYPE else name

    def _name(self, name: str) -> str:
        """A name's whole IRI if its prefix is declared, and otherwise the name with its prefix."""
        if name.startswith("<"):
            is_relative = self._base and ":" not in name
            return f"<{urljoin(self._base, name[1:-1])}>" if is_relative else name
        if ":" not in name:  # CFQ's preprocessing drops ns:, and writes ns:m.0a1 as m_0a1
            name = "ns:" + re.sub("^m_", "m.", name)
        prefix, _, local = name.replace("\\", "").partition(":")
        if prefix in self._prefixes:
            return f"<{self._prefixes[prefix]}{local}>"
        return f"{prefix}:{local}"

    def _literal(self, text: str, tag: str = "") -> str:
        """A string is put in double quotes, whichever it had. `tag` is its language or its type."""
        if text[0] not in "'\"":
            return text.lower()
        quotes = 3 if text[:3] == 3 * text[0] else 1
        as_json = re.sub(r'\\.|"', _json_escape, text[quotes:-quotes])
        string = json.dumps(json_string(f'"{as_json}"'), ensure_ascii=False)
        if not tag or tag.startswith("@"):
            return string + tag.lower()
        return f"{string}^^{self._name(tag)}"


def _json_escape(match: re.Match[str]) -> str:
    """SPARQL's escapes are JSON's, but for the two quotation marks."""
    return {"\\'": "'", '"': '\\"'}.get(match[0], match[0])
