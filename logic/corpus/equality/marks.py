"""Where a wrong output differs from the gold: one line for each clause, arc or word that does.

>>> from logic.corpus import parse_form
>>> gold = parse_form("ASK { M0 :directs ?film . M1 :edits ?film . M2 :likes M0 }")
>>> output = parse_form("ASK { M1 :edits ?x . M0 :writes ?x }")
>>> for line in marked_lines(gold, output, "sparql"):
...     print(line)
M0 [:writes] ?film | M0 [:directs] ?film
 | [M2] [:likes] [M0]

The marks are made on the very graphs that `first_difference` compares, so what grading ignores is
never marked: here, the order of the clauses and the variable's name.

Each line has the output on the left and the gold, the expected form, on the right. What differs is
marked, here by brackets. Each graph becomes an outline of nodes and arcs, `match_nodes` pairs the
nodes of the two, and `_Marker` pairs their arcs and writes the lines. Token strings and dependency
parses are simpler, and are compared piece by piece.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import pairwise, permutations, zip_longest
from typing import NamedTuple

from logic.corpus.equality.difference import (
    Compared,
    are_parses,
    compared_graphs,
    first_difference,
    graded_columns,
)
from logic.corpus.equality.graph import Graph
from logic.corpus.equality.matching import TOP_NODE, Arc, FormOutline, OutlineNode, match_nodes
from logic.corpus.example import Example
from logic.corpus.notations import properties

#: Pairing nodes takes time in proportion to the two sizes multiplied. Beyond this, it is not tried.
_MOST_NODE_PAIRS = 250_000
#: The search for a renaming of variables ends once it has looked at this many pairs of nodes.
_RENAMING_EFFORT = 100_000
_FEW_VARIABLES = 4
_MOST_LEAVES_SHOWN = 4


class MarkedTerm(NamedTuple):
    text: str
    is_marked: bool = False

    def __str__(self) -> str:
        return f"[{self.text}]" if self.is_marked else self.text


class MarkedLine(NamedTuple):
    """One difference. `gold` is empty if the line is extra, and `output` if it is missing."""

    output: tuple[MarkedTerm, ...]
    gold: tuple[MarkedTerm, ...]

    def __str__(self) -> str:
        return " | ".join(" ".join(map(str, side)) for side in self)


def marked_lines(
    gold: Example, output: Example, notation: str, *, strict: bool = False
) -> list[MarkedLine]:
    """The differences, in the gold's order. There are none just when the output is right."""
    if first_difference(gold, output, notation, strict=strict) is None:
        return []
    if are_parses(gold, output, notation):
        return _marked_words(gold.form, output.form, strict)
    compared = compared_graphs(gold, output, notation)
    if len(compared.gold.nodes) * len(compared.output.nodes) > _MOST_NODE_PAIRS:
        return [MarkedLine((MarkedTerm(output.form, True),), (MarkedTerm(gold.form),))]
    return _under_best_renaming(compared, properties(notation).compared_as)


def marked_tokens(gold: Sequence[str], output: Sequence[str]) -> list[MarkedLine]:
    """The differences between two outputs that are plain strings, as SCAN's actions are.

    >>> print(*marked_tokens("LEFT JUMP LEFT JUMP".split(), "LEFT JUMP LEFT RUN".split()))
    token 4: [RUN] | token 4: [JUMP]
    """

    def side(tokens: Sequence[str], start: int, end: int) -> tuple[MarkedTerm, ...]:
        if start == end:
            return ()
        where = f"token {end}:" if end == start + 1 else f"tokens {start + 1} to {end}:"
        return MarkedTerm(where), MarkedTerm(" ".join(tokens[start:end]), True)

    # Long repeats would mislead the matcher, so the common start is set aside first.
    agreeing = [one == other for one, other in zip(output, gold, strict=False)]
    skip = agreeing.index(False) if False in agreeing else len(agreeing)
    changes = SequenceMatcher(None, output[skip:], gold[skip:], autojunk=False).get_opcodes()
    return [
        MarkedLine(side(output, skip + start, skip + end), side(gold, skip + first, skip + last))
        for change, start, end, first, last in changes
        if change != "equal"
    ]


# Dependency parses


def graded_words(form: str, strict: bool) -> list[tuple[str, ...]]:
    """For each word of a CoNLL-U sentence: its ID and its text, then each graded column."""
    from logic.corpus.notations.conllu import words_of

    rows = (line.split("\t") for line in form.split("\n"))
    names = ["ROOT", *(f"{row[0]} {row[1]}" for row in rows if row[0].isdecimal())]

    def shown(column: str, value: object) -> str:
        if column == "head" and isinstance(value, int):
            return f"of {names[value]}"
        if isinstance(value, tuple):
            return "|".join("=".join(feature) for feature in value) or "_"
        return str(value)

    return [
        (name, *(shown(column, word[column]) for column in graded_columns(strict)))
        for name, word in zip(names[1:], words_of(form), strict=True)
    ]


def _marked_words(gold: str, output: str, strict: bool) -> list[MarkedLine]:
    from logic.corpus.notations.conllu import words_of

    shown = zip_longest(graded_words(output, strict), graded_words(gold, strict), fillvalue=())
    values = zip_longest(words_of(output), words_of(gold))
    lines = []
    for (output_texts, gold_texts), (output_word, gold_word) in zip(shown, values, strict=True):
        columns = graded_columns(strict)
        if output_word and gold_word:
            marks = [False, *(output_word[column] != gold_word[column] for column in columns)]
        else:
            marks = [True] * (1 + len(columns))
        if any(marks):
            sides = (tuple(map(MarkedTerm, texts, marks)) for texts in (output_texts, gold_texts))
            lines.append(MarkedLine(*sides))
    return lines


# Graphs


def _under_best_renaming(compared: Compared, compared_as: str) -> list[MarkedLine]:
    """The marks under the renaming of the output's variables that gives the fewest.

    With a few variables, every renaming is tried. With more, the search starts from the names as
    they were written and from the order in which they occur, and swaps two while that helps.
    """
    gold_names = _variable_names(compared.gold)
    output_names = _variable_names(compared.output)
    gold = _outline(compared.gold, gold_names, compared_as)

    def lines_under(names: Sequence[str]) -> list[MarkedLine]:
        output = _outline(compared.output, dict(zip(output_names, names, strict=True)), compared_as)
        return _Marker(gold, output, compared.is_ordered, compared_as).lines()

    def size(lines: list[MarkedLine]) -> tuple[int, int]:
        """The sides of lines that are not empty, and then the marked terms."""
        terms = [term for line in lines for side in line for term in side]
        return sum(bool(side) for line in lines for side in line), sum(t.is_marked for t in terms)

    best_names = list(output_names.values())
    best = lines_under(best_names)
    every_name = list(dict.fromkeys([*gold_names.values(), *best_names]))
    tried = {tuple(best_names)}
    waiting = [every_name[: len(best_names)], *_swaps(best_names, every_name)]
    if len(every_name) <= _FEW_VARIABLES:
        waiting += map(list, permutations(every_name, len(best_names)))
    most_tries = _RENAMING_EFFORT // (len(compared.gold.nodes) * len(compared.output.nodes))
    while waiting and len(tried) <= most_tries:
        names = waiting.pop(0)
        if tuple(names) not in tried:
            tried.add(tuple(names))
            if size(lines := lines_under(names)) < size(best):
                best = lines
                waiting += _swaps(names, every_name)
    return best


def _swaps(names: Sequence[str], every_name: Sequence[str]) -> Iterator[list[str]]:
    """Each way to give one variable another name. If a variable has that name, the two swap."""
    for old in names:
        for new in every_name:
            yield [{old: new, new: old}.get(name, name) for name in names]


def _variable_names(graph: Graph) -> dict[int, str]:
    """A name for each variable's node. A name that is bound again in another scope gets a prime."""
    names: dict[int, str] = {}
    for mark, node in graph.variables.items():
        name = mark.partition(" ")[0]
        while name in names.values():
            name += "'"
        names[node] = name
    return names


def _outline(graph: Graph, variable_names: Mapping[int, str], compared_as: str) -> FormOutline:
    """A graph under a top node, so that each of its nodes' numbers goes up by one."""
    nodes = [OutlineNode("top", ("top",))]
    for number, (is_variable, word, mark, attributes, text) in enumerate(graph.nodes):
        details = (mark.strip(), *("=".join(pair) for pair in attributes), *text)
        if is_variable:
            nodes.append(OutlineNode("variable", (variable_names[number],)))
        else:
            nodes.append(OutlineNode("word", (word,), details))
    arcs = [Arc(TOP_NODE, "", 1)]
    # An AMR's loop without a label says which node is the top, as the arc above does.
    arcs += [Arc(a + 1, label, b + 1) for a, label, b in graph.edges if label or a != b]
    outline = FormOutline(nodes, arcs)
    return _with_clauses(outline) if compared_as == "set" else outline


def _with_clauses(outline: FormOutline) -> FormOutline:
    """Each word with two leaves becomes one node, so that a triple of SPARQL is marked as one."""
    nodes, clauses = list(outline.nodes), set()
    for number, children in enumerate(outline.children):
        has_two_leaves = len(children) == 2 and not any(outline.children[n] for _, n in children)
        if has_two_leaves and number > 1:  # 1 is the root, which is the whole query
            left, right = (outline.nodes[child].terms[0] for _, child in children)
            if children[0][0] == children[1][0]:  # one label for both: their order does not count
                left, right = sorted((left, right))
            nodes[number] = OutlineNode("clause", (left, *nodes[number].terms, right))
            clauses.add(number)
    return FormOutline(nodes, [arc for arc in outline.arcs if arc.source not in clauses])


class _Marker:
    """Pairs the arcs of two outlines, and writes a line for each pair that differs."""

    def __init__(
        self, gold: FormOutline, output: FormOutline, is_ordered: bool, compared_as: str
    ) -> None:
        self._gold, self._output = gold, output
        self._is_ordered, self._compared_as = is_ordered, compared_as
        self._gold_of = match_nodes(gold, output)
        #: The gold's nodes whose own difference has its line, so that it is marked only once.
        self._reported: set[int] = set()

    def lines(self) -> list[MarkedLine]:
        paired, extra = self._paired_arcs()
        # A TOP form's details hold its whole text, which differs wherever anything else does.
        # So there they are shown only if nothing else differs.
        attempts = (False, True) if self._compared_as == "slots" else (True,)
        for with_details in attempts:
            self._reported.clear()
            lines = [
                self._changed(paired[number], arc, with_details)
                if number in paired
                else MarkedLine((), self._alone(self._gold, arc))
                for number, arc in enumerate(self._gold.arcs)
            ]
            lines = [line for line in lines if any(term.is_marked for term in line.gold)]
            lines += [MarkedLine(self._alone(self._output, arc), ()) for arc in extra]
            if self._is_ordered:
                lines += self._out_of_order(paired)
            if lines:
                break
        return lines

    def _paired_arcs(self) -> tuple[dict[int, Arc], list[Arc]]:
        """The output's arc for each numbered arc of the gold that has one, and the extra arcs."""
        # Arcs are paired in rounds, each of which asks for less in common.
        likenesses: list[Callable[[Arc], Hashable]] = [
            lambda arc: arc,
            lambda arc: (arc.source, arc.target),
            lambda arc: (arc.label, arc.target),
            lambda arc: (arc.source, arc.label),
            lambda arc: arc.target,
        ]
        paired: dict[int, Arc] = {}
        extra = list(self._output.arcs)
        for likeness in likenesses:
            free = defaultdict(list)
            for number, arc in enumerate(self._gold.arcs):
                if number not in paired:
                    free[likeness(arc)].append(number)
            waiting, extra = extra, []
            for arc in waiting:
                source, target = (self._gold_of.get(end, -1) for end in (arc.source, arc.target))
                if numbers := free.get(likeness(Arc(source, arc.label, target))):
                    paired[numbers.pop(0)] = arc
                else:
                    extra.append(arc)
        return paired, extra

    def _changed(self, output_arc: Arc, gold_arc: Arc, with_details: bool) -> MarkedLine:
        source = self._ends(output_arc.source, gold_arc.source, with_details)
        target = self._ends(output_arc.target, gold_arc.target, with_details)
        has_other_label = output_arc.label != gold_arc.label
        is_clause = self._gold.nodes[gold_arc.target].kind == "clause"
        if is_clause and not has_other_label and not any(t.is_marked for t in source.gold):
            return target
        return MarkedLine(
            (*source.output, MarkedTerm(_arrow(output_arc), has_other_label), *target.output),
            (*source.gold, MarkedTerm(_arrow(gold_arc), has_other_label), *target.gold),
        )

    def _ends(self, in_output: int, in_gold: int, with_details: bool) -> MarkedLine:
        """The two nodes at one end of a pair of arcs, marked where they differ."""
        one, other = self._output.nodes[in_output], self._gold.nodes[in_gold]
        names = [self._name(self._output, in_output), self._name(self._gold, in_gold)]
        if self._gold_of.get(in_output) != in_gold:
            if names[0] == names[1]:
                names[0] = ("another", *names[0])
            return MarkedLine(*(tuple(MarkedTerm(text, True) for text in name) for name in names))
        is_first_mention = in_gold not in self._reported
        if is_first_mention and one.terms != other.terms:  # the arc says which node is meant
            names = [one.terms, other.terms]
        self._reported.add(in_gold)
        marks = [is_first_mention and a != b for a, b in zip(one.terms, other.terms, strict=True)]
        output_terms, gold_terms = (tuple(map(MarkedTerm, name, marks)) for name in names)
        if with_details and is_first_mention and not any(marks) and one.details != other.details:
            output_terms += (MarkedTerm(_details(one), True),)
            gold_terms += (MarkedTerm(_details(other), True),)
        return MarkedLine(output_terms, gold_terms)

    def _alone(self, outline: FormOutline, arc: Arc) -> tuple[MarkedTerm, ...]:
        """An arc that the other form lacks."""
        target = tuple(MarkedTerm(text, True) for text in self._name(outline, arc.target))
        if outline.nodes[arc.target].kind == "clause":
            return target
        source = tuple(MarkedTerm(text) for text in self._name(outline, arc.source))
        return *source, MarkedTerm(_arrow(arc), True), *target

    def _out_of_order(self, paired: Mapping[int, Arc]) -> Iterator[MarkedLine]:
        """Two siblings that the output has the other way round."""
        siblings = defaultdict(list)
        for number, output_arc in sorted(paired.items()):
            gold_arc = self._gold.arcs[number]
            if self._gold_of.get(output_arc.source) == gold_arc.source:
                siblings[gold_arc.source].append((output_arc.target, gold_arc.target))
        for children in siblings.values():
            for (output_first, gold_first), (output_second, gold_second) in pairwise(children):
                if output_first > output_second:
                    yield MarkedLine(
                        self._in_turn(self._output, output_first, "after", output_second),
                        self._in_turn(self._gold, gold_first, "before", gold_second),
                    )

    def _in_turn(
        self, outline: FormOutline, first: int, order: str, second: int
    ) -> tuple[MarkedTerm, ...]:
        (one,), (other,) = self._name(outline, first), self._name(outline, second)
        return MarkedTerm(one), MarkedTerm(order, True), MarkedTerm(other)

    def _name(self, outline: FormOutline, number: int) -> tuple[str, ...]:
        """A node's terms. If other nodes have its word, it gets its leaves or else a number."""
        node = outline.nodes[number]
        if node.kind != "word" or outline.word_counts[node.terms] == 1:
            return node.terms
        if self._is_ordered and outline.children[number]:
            return (f"{node.terms[0]} ({_leaves(outline, number)})",)
        earlier = sum(other.terms == node.terms for other in outline.nodes[:number])
        return (f"{node.terms[0]} #{earlier + 1}",)


def _arrow(arc: Arc) -> str:
    return f"–{arc.label}→" if arc.label else "→"


def _details(node: OutlineNode) -> str:
    return f"({' '.join(filter(None, node.details)) or 'no mark'})"


def _leaves(outline: FormOutline, number: int) -> str:
    """The words below a node of a tree, shortened in the middle."""
    words: list[str] = []
    stack = [number]
    while stack:
        node = stack.pop()
        children = outline.children[node]
        if not children:
            words += outline.nodes[node].terms
        stack += [child for _, child in reversed(children)]
    if len(words) > _MOST_LEAVES_SHOWN:
        words[_MOST_LEAVES_SHOWN - 1 : -1] = ["…"]
    return " ".join(words)
