"""What each draft of a beam search still has to decide, and what it has decided.

A decoder grows a term from its root down. An *open node* has a vector, from which small networks
give logits, and a *question* to answer: which operation, word or variable is it? A *draft* is a
term in the making. Its *agenda* is its open nodes from left to right, and its *history* is the
answers so far. The first node of the agenda is always answered next:

    agenda                                      answer
    Tune: which operation?                      Play, whose two arguments open
    Note: which word?  Tune: which operation?   "do"
    Tune: which operation?                      Rest
    (empty)                                     the history now spells Play("do", Rest)

Many drafts branch from one, so agendas and histories are linked lists that share their tails. Such
a list is known by one integer, the row of its first record, and the empty list is NONE (-1). Every
method takes an array of lists, with one for each draft.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from torch import Tensor

from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.base.arrays import Ints, groups, in_parts
from qvr_bridge.nn.base.store import Store
from qvr_bridge.nn.decoder.growth import GrowingRecords, Growth, OpenNodes, RecordArray
from qvr_bridge.nn.decoder.heads import BARE_LEAF
from qvr_bridge.nn.decoder.request import Request
from qvr_bridge.signature import Operation
from qvr_bridge.terms import BOUND_VAR, Term, unchecked_term


class _NodeQuestion(IntEnum):
    """What an open node has to decide. `BoundVar(i)` is a use of the i-th innermost variable."""

    OPERATION = 0  # at an object sort, which holds terms: which operation, or else BoundVar?
    VARIABLE = 1  # after BoundVar: which variable of the node's sort?
    BARE_OR_VARIABLE = 2  # at a data or index sort with a variable in scope: BoundVar or not?
    WORD = 3  # at a data sort, which holds words: which one?
    INDEX = 4  # at an index sort, which holds pointers to variables of any sort: which one?


#: By the kind of a node's sort. At a data or index sort, BARE_OR_VARIABLE may come first.
_MAIN_QUESTION = {
    "object": _NodeQuestion.OPERATION,
    "data": _NodeQuestion.WORD,
    "index": _NodeQuestion.INDEX,
}

_OPEN_NODE = np.dtype(
    [
        ("sort", np.int64),  # a place in the signature's sorts
        ("question", np.int64),  # a _NodeQuestion
        ("vector", np.int64),  # its number in the store of vectors
        ("code_row", np.int64),  # which of the request's codes its term grows from
        ("innermost", np.int64),  # the variable that is BoundVar(0) here, or NONE
        ("depth_left", np.int64),  # how much deeper the term may nest below it
        ("rest", np.int64),  # the agenda after it
    ]
)
#: `choice` is a column of the logits for that question at that sort.
_ANSWER = np.dtype([("sort", np.int32), ("question", np.int32), ("choice", np.int32)])


class Answered(NamedTuple):
    """What comes of answering the first node of some agendas, with an entry for each."""

    answers: RecordArray  # for `Histories.extended`
    agendas: Ints  # what is left to do
    new_nodes: Ints  # how many arguments have opened


class Agendas:
    """The open nodes of all the drafts of one search. `Growth` computes vectors and logits."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._signature = request.decoder.signature
        self._sorts = list(self._signature.sorts.values())
        self._sort_numbers = {sort.name: number for number, sort in enumerate(self._sorts)}
        self._productions = _productions(request)
        self._growth = Growth(request)
        self._vectors = Store(0, request.decoder.like)
        self._nodes = GrowingRecords(_OPEN_NODE)

    @property
    def node_count(self) -> int:
        """How many nodes have been opened. None of them is ever freed."""
        return self._nodes.count

    def of_roots(self, code_rows: Ints) -> Ints:
        """For each of these rows of the request's codes, an agenda with just the term's root."""
        roots = self._growth.roots(code_rows)
        return self._push(self._request.sort, roots, self._request.decoder.depth, rest=NONE)

    def logits(self, agendas: Ints) -> Iterator[tuple[Ints, Tensor]]:
        """Some places in `agendas` at a time, with the logits of their first nodes' answers."""
        request, growth = self._request, self._growth
        firsts = self._nodes.rows.take(agendas)
        for places in groups(np.arange(len(agendas)), firsts["sort"], firsts["question"]):
            records = firsts.take(places)
            sort, nodes = self._sorts[records["sort"][0]].name, self._as_nodes(records)
            match records["question"][0]:
                case _NodeQuestion.OPERATION:
                    depth_left = records["depth_left"][:, None]
                    yield places, growth.operation_logits(sort, nodes, depth_left)
                case _NodeQuestion.BARE_OR_VARIABLE:
                    yield places, request.structure_logits(sort, nodes.vectors)
                case _NodeQuestion.WORD:
                    for part in in_parts(np.arange(len(places)), len(request.words(sort))):
                        vectors = nodes.vectors[part[0] : part[-1] + 1]
                        yield places[part], request.word_logits(sort, vectors, nodes.code_row[part])
                case variable_or_index:
                    any_sort = variable_or_index == _NodeQuestion.INDEX
                    for part, logits in growth.variable_logits(sort, nodes, any_sort=any_sort):
                        yield places[part], logits

    def answer(self, agendas: Ints, choices: Ints) -> Answered:
        """Answer the first node of each agenda, by a column of its logits."""
        firsts = self._nodes.rows.take(agendas)
        sorts, questions = firsts["sort"], firsts["question"]
        answers = np.empty(len(agendas), _ANSWER)
        answers["sort"], answers["question"], answers["choice"] = sorts, questions, choices
        remaining, new_nodes = firsts["rest"].copy(), np.zeros(len(agendas), np.int64)

        # A word, variable or index ends its node. The other two questions may lead to more.
        leading_on = np.flatnonzero(
            (questions == _NodeQuestion.OPERATION) | (questions == _NodeQuestion.BARE_OR_VARIABLE)
        )
        for alike in groups(leading_on, sorts[leading_on], choices[leading_on]):
            productions, choice = self._productions[sorts[alike[0]]], choices[alike[0]]
            # Past the productions is a word or a variable. Sorts of words have no productions.
            if choice >= len(productions):
                remaining[alike] = self._ask_again(firsts.take(alike), choice)
            elif (operation := productions[choice]).arguments:
                remaining[alike] = self._push_arguments(operation, firsts.take(alike))
                new_nodes[alike] = len(operation.arguments)
        return Answered(answers, remaining, new_nodes)

    def _ask_again(self, records: RecordArray, choice: int) -> Ints:
        """Put back nodes that chose BoundVar or a bare leaf, to ask which variable or leaf."""
        kind = self._sorts[records["sort"][0]].kind
        is_bare = kind != "object" and choice == BARE_LEAF
        records["question"] = _MAIN_QUESTION[kind] if is_bare else _NodeQuestion.VARIABLE
        return self._nodes.add(records)

    def _push_arguments(self, operation: Operation, parents: RecordArray) -> Ints:
        """The agendas in which each parent has given way to its arguments."""
        children = self._growth.children(operation, self._as_nodes(parents))
        agendas, depth_left = parents["rest"], parents["depth_left"] - 1
        # The last argument is pushed first, which leaves the leftmost in front.
        for sort, nodes in zip(operation.arguments[::-1], children[::-1], strict=True):
            agendas = self._push(sort, nodes, depth_left, rest=agendas)
        return agendas

    def _push(self, sort: str, nodes: OpenNodes, depth_left: Ints | int, rest: Ints | int) -> Ints:
        """The agendas that start with these nodes, and go on with `rest`."""
        kind = self._signature.sorts[sort].kind
        records = np.empty(len(nodes.code_row), _OPEN_NODE)
        records["sort"], records["question"] = self._sort_numbers[sort], _MAIN_QUESTION[kind]
        if kind != "object":
            may_be_variable = self._growth.may_be_variable(sort, nodes)
            records["question"][may_be_variable] = _NodeQuestion.BARE_OR_VARIABLE
        records["vector"] = self._vectors.add(nodes.vectors)
        records["code_row"], records["innermost"] = nodes.code_row, nodes.innermost
        records["depth_left"], records["rest"] = depth_left, rest
        return self._nodes.add(records)

    def _as_nodes(self, records: RecordArray) -> OpenNodes:
        vectors = self._vectors.get(records["vector"])
        return OpenNodes(vectors, records["code_row"], records["innermost"])


class Histories:
    """The answers of all the drafts of one search. A history starts with its latest answer."""

    def __init__(self) -> None:
        self._answers = GrowingRecords(_ANSWER)
        self._rests = GrowingRecords(np.dtype(np.int64))  # for each answer, the history before it

    def extended(self, histories: Ints, answers: RecordArray) -> Ints:
        """Each history with one more answer."""
        self._answers.add(answers)
        return self._rests.add(histories)

    def table(self, histories: Ints) -> RecordArray:
        """A row for each history with its answers, the latest first, and then padding of NONE."""
        # NONE is -1, so it finds the record that is appended here, which leads to itself.
        padding = np.array([(NONE, NONE, NONE)], _ANSWER)
        answers = np.append(self._answers.rows[: self._answers.count], padding)
        rests = np.append(self._rests.rows[: self._rests.count], NONE)
        columns = [histories]
        while (columns[-1] != NONE).any():
            columns.append(rests[columns[-1]])
        return answers.take(np.stack(columns, 1))


class TermSpeller:
    """Builds the term that a finished history spells. Beams share many, so each is built once."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._sort_names = list(request.decoder.signature.sorts)
        self._productions = _productions(request)
        self._terms: dict[bytes, Term] = {}  # by the bytes of the answers

    def term(self, answers: RecordArray) -> Term:
        """The term of a row of `Histories.table`."""
        key = answers.tobytes()
        if key not in self._terms:
            self._terms[key] = self._built(answers)
        return self._terms[key]

    def _built(self, answers: RecordArray) -> Term:
        # The latest answer comes first, so an operation finds its arguments on top of the stack.
        # The choices of BoundVar and of a bare leaf add nothing: their next answers say it all.
        stack: list[Any] = []
        for sort, question, choice in answers.tolist():
            if question == NONE:
                break
            if question == _NodeQuestion.OPERATION and choice < len(self._productions[sort]):
                operation = self._productions[sort][choice]
                arguments = [stack.pop() for _ in operation.arguments]
                stack.append(unchecked_term(operation.name, *arguments))
            elif question == _NodeQuestion.WORD:
                stack.append(self._request.words(self._sort_names[sort])[choice])
            elif question == _NodeQuestion.VARIABLE:
                stack.append(unchecked_term(BOUND_VAR, choice))
            elif question == _NodeQuestion.INDEX:
                stack.append(choice)
        term: Term = stack[0]
        return term


def _productions(request: Request) -> list[list[Operation]]:
    """For each sort by number, its operations in the order of their logits."""
    signature = request.decoder.signature
    return [signature.productions(sort) for sort in signature.sorts]
