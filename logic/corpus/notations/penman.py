"""PENMAN graphs, such as AMR: `(w / want-01 :ARG0 (b / boy) :ARG1 (g / go-02 :ARG0 b))`.

The word is the concept or the constant, and the label is the role as written, without its colon.

The graph is unfolded into a tree, so *boy* stands both under *want* and under *go*. A node's
category is `frame` for a concept with a sense number, and otherwise `concept` or `constant`.
"""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

import penman

from logic.corpus.example import Parsed
from logic.corpus.notations._graph import unfold
from logic.corpus.notations._messages import quote
from logic.corpus.notations._nesting import nest
from logic.corpus.notations._terms import STRING, unquote
from logic.errors import CorpusError

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|#.*|[()/]|:?[^\s()"/:]+|:')
#: A token's pointer into the sentence, such as the `~e.2` of `boy~e.2`. It is dropped.
_ALIGNMENT = re.compile(r"~(?:[a-z]\.?)?\d+(?:,\d+)*$")
_FRAME = re.compile(r".-\d\d+$")


class _ConceptGraph(NamedTuple):
    """A graph whose nodes are variables, such as `b`, and constants, such as `-` or `"Kofi"`."""

    top: str
    #: The concept of each variable. A node that has none is a constant.
    concepts: dict[str, str]
    #: For each variable that has children, the role and the node of each.
    edges: dict[str, list[tuple[str, str]]]


def parse(form: str) -> Parsed:
    """The shape of the unfolded tree, and the word and the category of each node in preorder."""
    top, concepts, edges = _read_graph(form)
    targets = {target for branches in edges.values() for _, target in branches}
    shape, nodes = unfold(top, edges, constants=targets - concepts.keys())
    symbols = [concepts.get(node, node) for node in nodes]
    words = tuple([unquote(symbol) if symbol[0] == '"' else symbol for symbol in symbols])
    categories = tuple([_category(concepts.get(node)) for node in nodes])
    return shape, words, categories, (), ()  # no marks, and no attributes


def _read_graph(form: str) -> _ConceptGraph:
    form = form.replace("\xa0", " ")  # penman would take a no-break space for a letter
    _check_tokens(form)
    try:
        nodes = penman.parse(form).nodes()
    except penman.DecodeError as error:
        raise CorpusError(
            f"not PENMAN, in line {error.lineno} of the graph: {error.message}"
        ) from None
    concepts: dict[str, str] = {}
    edges: dict[str, list[tuple[str, str]]] = {}
    # A branch is a role and a target. The first is "/" and the concept. A nested target is again
    # a variable with its branches.
    for variable, branches in nodes:
        if variable in concepts:
            raise CorpusError(f"the variable {variable} is introduced twice")
        slash, concept = branches[0] if branches else ("", "")
        if slash != "/" or not concept:
            raise CorpusError(f"the node {variable} has no concept")
        concepts[variable] = _unaligned(concept)
        for role, target in branches[1:]:
            node = target[0] if isinstance(target, tuple) else target
            if not node:
                raise CorpusError(f"the node after {role} is empty")
            edges.setdefault(variable, []).append((_unaligned(role)[1:], _unaligned(node)))
    if not concepts:
        raise CorpusError("the graph is empty")
    top, _ = nodes[0]
    return _ConceptGraph(top, concepts, edges)


def _check_tokens(form: str) -> None:
    """Refuse what the library penman would let pass.

    It recurses without a limit, ignores what follows a graph, and only logs a gap in one.
    """
    tokens = [token for token in _TOKEN.findall(form) if token[0] != "#"]
    if any(token[0] == '"' and not re.fullmatch(STRING, token) for token in tokens):
        raise CorpusError("a quotation mark is not closed")
    nest(tokens)  # raises unless the brackets make one graph, within the limit of depth
    for token, following in pairwise(tokens):
        if token == "/" and following[0] in ":/()~":
            raise CorpusError("there is no concept after a /")
        if token[0] == ":" and following[0] in ":/)":
            raise CorpusError(f"there is no target after {quote(token)}")


def _unaligned(token: str) -> str:
    return _ALIGNMENT.sub("", token) if "~" in token else token


def _category(concept: str | None) -> str:
    if concept is None:
        return "constant"
    return "frame" if _FRAME.search(concept) else "concept"
