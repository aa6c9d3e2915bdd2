"""A signature induced from training examples: a constructor for each function, at its arity.

A *signature* lists the *sorts* (types) and constructors of well-formed terms. A *function* here is
a tree's node that has children, and a *slot* is one argument of one function, or the root. A data
sort holds bare words, and is *open* if it takes any word.

Constants get open data sorts, one for each kind. rules/typing/induce.lp decides which arguments
those are. Every other argument has the one sort of trees, `Expr`. A leaf in such a slot becomes a
constructor with no arguments, such as `all`. But if leaves of one *style* (category, mark and
attributes) have many words, they share a constructor that wraps the word, such as `noun("cat")`.

>>> from logic.corpus import Tree
>>> def state(name):
...     return Tree("size", [("1", Tree("stateid", [("1", Tree(name))]))]).example()
>>> induced = induce([state("ohio"), state("utah")])
>>> induced.term(state("texas"))
size(stateid("texas"))
>>> induced.vocabularies
{'Stateid': ['ohio', 'utah']}
"""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from logic.corpus import Example, Tree
from logic.corpus.limits import MAX_DEPTH, too_deep
from logic.errors import KanlogError
from logic.files import StrPath, read_text
from qvr_bridge.checking.facts import FactRows, grounded
from qvr_bridge.checking.faults import brief
from qvr_bridge.corpus import DIM
from qvr_bridge.terms import BOUND_VAR, Term, unchecked_term

EXPRESSION = "Expr"
#: Stands for any part of a tree that the signature cannot express. No signature has this operation.
UNKNOWN = "Unknown"


class Symbol(NamedTuple):
    """A node of a tree without its subtrees. A leaf has no `labels`."""

    word: str
    category: str
    mark: str  # what the form says beyond the word, such as * for a definite noun
    attributes: tuple[tuple[str, str], ...]
    labels: tuple[str, ...]  # of the edges to its children, in the order of `_ordered_children`

    @classmethod
    def of(cls, tree: Tree) -> Symbol:
        labels = tuple(label for label, _ in _ordered_children(tree))
        attributes = tuple(sorted(tree.attributes.items()))
        return cls(tree.word, tree.category, tree.mark, attributes, labels)

    @property
    def style(self) -> Symbol:
        """All but the word: what the constants of one kind have in common."""
        return self._replace(word="")

    def tree(self, children: Iterable[Tree] = ()) -> Tree:
        labelled = list(zip(self.labels, children, strict=True))
        return Tree(self.word, labelled, self.category, self.mark, dict(self.attributes))


class InducedFunction(NamedTuple):
    """What a constructor stands for, and the sorts of its arguments.

    If the symbol has no word, the constructor only makes an expression of its one constant.
    """

    symbol: Symbol
    sorts: tuple[str, ...]


@dataclass
class InducedSignature:
    """A signature, with what is needed to turn trees into its terms and back. See `induce`."""

    functions: dict[str, InducedFunction] = field(default_factory=dict)  # by the constructor's name
    constants: dict[str, dict[str, Symbol]] = field(default_factory=dict)  # by sort, then by word

    @property
    def vocabularies(self) -> dict[str, list[str]]:
        """The words of each data sort in training, as `load` and `loads` take them."""
        return {sort: sorted(words) for sort, words in self.constants.items()}

    def source(self, dim: int = DIM) -> str:
        """The QVR declaration of the signature `Meaning`, with one width for all its sorts."""
        lines = ["signature Meaning", "    sorts", f"        {EXPRESSION} : object [dim={dim}]"]
        lines += [f"        {sort} : data [dim={dim}]" for sort in self.constants]
        lines.append("    constructors")
        for name, function in self.functions.items():
            arguments = f"{', '.join(function.sorts)} " if function.sorts else ""
            lines.append(f"        {name} : {arguments}-> {EXPRESSION}")
        return "\n".join(lines) + "\n"

    def term(self, example: Example) -> Term:
        """An example's term. A part that the signature lacks is `Unknown`, and so ill formed."""
        term: Term = self._term(Tree.of(example), EXPRESSION)
        return term

    def tree(self, term: Term) -> Tree:
        """The tree that a term of the signature stands for."""
        return self._tree(term, EXPRESSION, 0)

    def to_json(self) -> dict[str, Any]:
        functions = {name: [*f.symbol, f.sorts] for name, f in self.functions.items()}
        constants = {sort: list(words.values()) for sort, words in self.constants.items()}
        return {"format_version": 1, "functions": functions, "constants": constants}

    @classmethod
    def read(cls, path: StrPath) -> InducedSignature:
        """From a file that holds `to_json`, as `kanlog-qvr from-corpus --induce` writes it."""

        def symbol(word: str, category: str, mark: str, attributes: Any, labels: Any) -> Symbol:
            return Symbol(word, category, mark, tuple(map(tuple, attributes)), tuple(labels))

        text = read_text(path)
        try:
            stored = json.loads(text)
            return cls(
                {
                    name: InducedFunction(symbol(*fields), tuple(sorts))
                    for name, (*fields, sorts) in stored["functions"].items()
                },
                {
                    sort: {fields[0]: symbol(*fields) for fields in listed}
                    for sort, listed in stored["constants"].items()
                },
            )
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            cause = "this is not the constructors.json that `from-corpus --induce` writes"
            raise KanlogError(cause, file=str(path)) from None

    @cached_property
    def _names(self) -> dict[Symbol, str]:
        """The constructor of each symbol."""
        return {function.symbol: name for name, function in self.functions.items()}

    @cached_property
    def _usual_styles(self) -> dict[str, Symbol]:
        """The commonest style among each data sort's words."""
        return {
            sort: Counter(leaf.style for leaf in words.values()).most_common(1)[0][0]
            for sort, words in self.constants.items()
        }

    def _constant(self, sort: str, word: str) -> Symbol:
        """The leaf that a word stands for. A new word is written as most words of its sort are."""
        return self.constants[sort].get(word) or self._usual_styles[sort]._replace(word=word)

    def _term(self, tree: Tree, sort: str) -> Any:
        """What a tree is where this sort belongs: a bare word for a data sort, and else a term."""
        symbol = Symbol.of(tree)
        if sort != EXPRESSION:
            if self._constant(sort, tree.word) == symbol:
                return tree.word
        elif name := self._names.get(symbol):
            children = [child for _, child in _ordered_children(tree)]
            return unchecked_term(name, *map(self._term, children, self.functions[name].sorts))
        elif name := self._names.get(symbol.style):  # a constant, wrapped as an expression
            return unchecked_term(name, tree.word)
        return unchecked_term(UNKNOWN, tree.word)

    def _tree(self, term: object, sort: str, depth: int) -> Tree:
        if depth > MAX_DEPTH:
            raise too_deep()
        if sort in self.constants and isinstance(term, str):
            return self._constant(sort, term).tree()
        if sort == EXPRESSION and isinstance(term, Term) and term.op in self.functions:
            symbol, sorts = self.functions[term.op]
            if len(sorts) == len(term.args):
                children = [
                    self._tree(argument, its_sort, depth + 1)
                    for argument, its_sort in zip(term.args, sorts, strict=True)
                ]
                return symbol.tree(children) if symbol.word else children[0]
        raise KanlogError(f"not a term of the induced signature: {brief(term)} is no {sort}")


class _FunctionSlot(NamedTuple):
    """One argument of one function. The root has the function None."""

    function: Symbol | None
    place: int


#: For each slot, the distinct symbols that stand there: a dictionary used as an ordered set.
_Fillers = dict[_FunctionSlot, dict[Symbol, None]]


def induce(examples: Iterable[Example]) -> InducedSignature:
    """The signature in which all these examples are well formed, and little else is."""
    fillers = _fillers(examples)
    induced, names = InducedSignature(), _NameMaker()
    symbols = {symbol for slot_fillers in fillers.values() for symbol in slot_fillers}
    # Functions are named first, so that they keep their own words where names clash.
    functions = {names.new(symbol.word): symbol for symbol in sorted(symbols) if symbol.labels}

    data_sorts = _data_sorts(fillers, names)
    for slot, sort in data_sorts.items():
        induced.constants.setdefault(sort, {}).update((leaf.word, leaf) for leaf in fillers[slot])
    for name, function in functions.items():
        slots = [_FunctionSlot(function, place) for place in range(len(function.labels))]
        sorts = tuple(data_sorts.get(slot, EXPRESSION) for slot in slots)
        induced.functions[name] = InducedFunction(function, sorts)

    expressions = (symbol for slot in fillers if slot not in data_sorts for symbol in fillers[slot])
    _add_leaves(induced, [symbol for symbol in expressions if not symbol.labels], names)
    return induced


def _data_sorts(fillers: _Fillers, names: _NameMaker) -> dict[_FunctionSlot, str]:
    """The sort of each slot that holds only constants.

    Slots that share a sort name it after the first of them: Stateid for the argument of stateid, or
    Cityid2 for the second of cityid.
    """
    first_slots = _constant_slots(fillers)
    sort_names = {}
    for first in dict.fromkeys(first_slots.values()):
        assert first.function is not None
        number = str(first.place + 1) if len(first.function.labels) > 1 else ""
        sort_names[first] = names.new(first.function.word.strip("_").capitalize() + number)
    return {slot: sort_names[first] for slot, first in first_slots.items()}


def _add_leaves(induced: InducedSignature, leaves: list[Symbol], names: _NameMaker) -> None:
    """Add the constructors for the leaves that stand where expressions do."""
    by_style: dict[Symbol, dict[str, Symbol]] = defaultdict(dict)  # then by word
    for leaf in leaves:
        by_style[leaf.style][leaf.word] = leaf
    for style, words in sorted(by_style.items()):
        if len(words) == 1:
            (leaf,) = words.values()
            induced.functions[names.new(leaf.word)] = InducedFunction(leaf, ())
        else:
            sort = names.new(style.category.capitalize())
            induced.constants[sort] = dict(sorted(words.items()))
            induced.functions[names.new(style.category)] = InducedFunction(style, (sort,))


def _ordered_children(tree: Tree) -> list[tuple[str, Tree]]:
    """By label, with 2 before 10. Children with one label stay as they were written."""

    def order(child: tuple[str, Tree]) -> tuple[int, str]:
        label, _ = child
        return len(label) if label.isdigit() else 0, label

    return sorted(tree.children, key=order)


def _fillers(examples: Iterable[Example]) -> _Fillers:
    fillers: _Fillers = defaultdict(dict)
    pending = [(_FunctionSlot(None, 0), Tree.of(example)) for example in examples]
    if not pending:
        raise KanlogError("there are no examples to induce a signature from")
    while pending:
        slot, tree = pending.pop()
        symbol = Symbol.of(tree)
        fillers[slot][symbol] = None
        for place, (_, child) in enumerate(_ordered_children(tree)):
            pending.append((_FunctionSlot(symbol, place), child))
    return fillers


def _constant_slots(fillers: _Fillers) -> dict[_FunctionSlot, _FunctionSlot]:
    """The slots that hold only constants, each with the first slot that has the same sort."""
    slots = list(fillers)
    leaves: dict[Symbol, int] = {}  # the rules know slots, leaves and words by number
    words: dict[str, int] = {}
    rows: FactRows = {"holds_function": [], "holds": []}
    for number, slot in enumerate(slots):
        if slot.function is None or any(symbol.labels for symbol in fillers[slot]):
            rows["holds_function"].append((number,))
        for symbol in fillers[slot]:
            if not symbol.labels:
                rows["holds"].append((number, leaves.setdefault(symbol, len(leaves))))
    rows["spelling"] = [
        (number, words.setdefault(leaf.word, len(words))) for leaf, number in leaves.items()
    ]
    pairs = sorted(grounded(rows, "induce").rows("sort_of", 2))  # runs induce.lp over the facts
    return {slots[slot]: slots[first] for slot, first in pairs}


class _NameMaker:
    """Makes distinct QVR names out of any words: `size`, then `size_v2`, and `f0` for "0"."""

    def __init__(self) -> None:
        self._taken = {BOUND_VAR, "Data", EXPRESSION, UNKNOWN}
        self._uses = Counter[str]()

    def new(self, word: str) -> str:
        stem = re.sub(r"\W+", "_", word)
        if not stem.isidentifier() or stem == "_":
            stem = "f" + re.sub(r"[^0-9A-Za-z_]", "_", stem)
        name = stem
        while name in self._taken:
            self._uses[stem] += 1
            name = f"{stem}_v{self._uses[stem] + 1}"
        self._taken.add(name)
        return name
