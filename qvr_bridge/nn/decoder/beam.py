"""Beam search for a batch of codes: each step decides the leftmost open node of every draft.

A code is the vector that a term is decoded from. An open node has a vector, and still has a
question to answer: which operation, word or variable it is. `Growth` gives the logits of the
answers, and the vectors of the arguments that then open. Each code keeps its `width` best drafts.

A draft is a term in the making. It points at a linked list of its open nodes, and at a linked list
of the decisions behind it. Drafts that branch from one another share the tails of both lists.

With a random generator the search draws terms without replacement, and gives them in the order
drawn. That is stochastic beam search (Kool, van Hoof and Welling, 2019): drafts are ranked by
log-probability plus Gumbel noise, drawn so that a draft's best continuation has the draft's rank.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.base.arrays import Ints, groups, in_parts, with_room
from qvr_bridge.nn.base.store import Store
from qvr_bridge.nn.decoder import growth
from qvr_bridge.nn.decoder.growth import Growth, OpenNodes, OvergrownError
from qvr_bridge.nn.decoder.heads import BARE_LEAF
from qvr_bridge.nn.decoder.request import Request
from qvr_bridge.signature import Operation
from qvr_bridge.terms import BOUND_VAR, Term, unchecked_term

#: The drafts of one search have about this many numbers in their next nodes.
NUMBERS_AT_ONCE = 2**20
#: A draft is given up past this many nodes, unless the request says otherwise.
MAX_NODES = 5000

Reals = NDArray[np.float64]
RecordArray = NDArray[Any]
ScoredTerm = tuple[Term, float]


class _NextChoice(IntEnum):
    """What an open node has to decide next."""

    OPERATION = 0  # at an object sort: which operation, or BoundVar?
    VARIABLE = 1  # after BoundVar: which variable of the node's sort?
    BARE_OR_VARIABLE = 2  # at a data or index sort that has a variable in scope
    WORD = 3
    INDEX = 4  # which variable, of any sort?


_OPEN_NODE = np.dtype(
    [
        ("sort", np.int64),  # a place in the signature's sorts
        ("question", np.int64),  # a _NextChoice
        ("vector", np.int64),  # its number in the search's store
        ("code", np.int64),  # the row of the request's codes that it grows from
        ("innermost", np.int64),  # the variable that is BoundVar(0) here, or NONE
        ("depth_left", np.int64),
        ("next", np.int64),  # the open node to its right, or NONE
    ]
)
#: One decision. `choice` is a column of the logits for that question at that sort.
_ANSWER = np.dtype([("sort", np.int32), ("question", np.int32), ("choice", np.int32)])


class _GrowingRecords:
    """An array of records that grows at its end."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.rows: RecordArray = np.zeros(0, dtype)
        self.count = 0

    def add(self, records: RecordArray) -> Ints:
        """Append the records, and return their row numbers."""
        first, self.count = self.count, self.count + len(records)
        self.rows = with_room(self.rows, self.count)
        self.rows[first : self.count] = records
        return np.arange(first, self.count)


class _Drafts(NamedTuple):
    """Unfinished and finished terms, a row each."""

    beam: Ints  # which of the search's codes it belongs to
    node: Ints  # the next open node, or NONE if it is finished
    decision: Ints  # the last one, which leads back to all the others; NONE if it is given up
    size: Ints  # the nodes so far, open or not
    score: Reals  # the log-probability so far
    rank: Reals  # the score, with noise if the search is random

    def subset(self, rows: Ints) -> _Drafts:
        return _Drafts(*(column[rows] for column in self))


class _Continuations(NamedTuple):
    """Ways in which drafts can go on, a row each."""

    draft: Ints  # a row of the drafts
    choice: Ints  # NONE for a finished draft, which stays as it is
    score: Reals
    rank: Reals


class Beam(NamedTuple):
    """One code's terms, best first. They are built as they are asked for."""

    terms: Iterator[ScoredTerm]
    is_all: bool  # whether the decoder has no others


def search(request: Request, code: Ints, width: int) -> Iterator[Beam]:
    """For each of these rows of the request's codes, what is left in a beam of this width."""
    if not len(code):
        return
    if len(code) == 1 or len(code) * request.codes.shape[1] * width <= NUMBERS_AT_ONCE:
        try:
            beams = _BeamSearch(request, width).run(code)
        except OvergrownError:
            if len(code) == 1:
                raise
        else:
            yield from beams
            return
    # Too much for one search.
    for half in np.array_split(code, 2):
        yield from search(request, half, width)


class _BeamSearch:
    def __init__(self, request: Request, width: int) -> None:
        self.request = request
        self.width = width
        signature = request.decoder.signature
        self.sorts = list(signature.sorts.values())
        self.sort_numbers = {sort.name: number for number, sort in enumerate(self.sorts)}
        self.productions = [signature.productions(sort.name) for sort in self.sorts]
        self.growth = Growth(request)
        self.vectors = Store(0, request.decoder.like)
        self.open_nodes = _GrowingRecords(_OPEN_NODE)
        # For each decision, what was answered and which decision came before it.
        self.answers = _GrowingRecords(_ANSWER)
        self.earlier_decision = _GrowingRecords(np.dtype(np.int64))

    def run(self, code: Ints) -> list[Beam]:
        count = len(code)
        roots = self._open(
            # NONE: no open node follows a root.
            self.request.sort,
            self.growth.roots(code),
            self.request.decoder.depth,
            NONE,
        )
        drafts = _Drafts(
            beam=np.arange(count),
            node=roots,
            decision=np.full(count, NONE),
            size=np.ones(count, np.int64),
            score=np.zeros(count),
            rank=np.zeros(count),
        )
        finished: list[_Drafts] = []
        while len(drafts.beam):
            drafts = self._step(drafts)
            unfinished_in_beam = np.bincount(drafts.beam, drafts.node != NONE)
            goes_on = unfinished_in_beam[drafts.beam] > 0
            if not goes_on.all():
                finished.append(drafts.subset(~goes_on))
                drafts = drafts.subset(goes_on)
            if self.open_nodes.count * self.request.codes.shape[1] > growth.MAX_PENDING_NUMBERS:
                raise OvergrownError.at(self.open_nodes.count)
        return self._beams(_Drafts(*map(np.concatenate, zip(*finished, strict=True))))

    def _step(self, drafts: _Drafts) -> _Drafts:
        """The best of the finished drafts, and of all the ways in which the others can go on."""
        done = np.flatnonzero(drafts.node == NONE)
        parts = [
            _Continuations(done, np.full(len(done), NONE), drafts.score[done], drafts.rank[done])
        ]
        parts += [self._continuations(drafts, *asked) for asked in self._logits(drafts)]
        ways = _Continuations(*map(np.concatenate, zip(*parts, strict=True)))
        order = np.lexsort((-ways.rank, drafts.beam[ways.draft]))
        beam = drafts.beam[ways.draft[order]]  # ascending, with each beam's best ways first
        place_in_beam = np.arange(len(order)) - np.searchsorted(beam, beam)
        best = order[place_in_beam < self.width]
        kept = drafts.subset(ways.draft[best])._replace(
            score=ways.score[best], rank=ways.rank[best]
        )
        self._decide(kept, ways.choice[best])
        return kept

    def _logits(self, drafts: _Drafts) -> Iterator[tuple[Ints, Tensor]]:
        """Some unfinished drafts at a time, with the logits at their next nodes."""
        active = np.flatnonzero(drafts.node != NONE)
        next_nodes = self.open_nodes.rows.take(drafts.node[active])
        for alike in groups(np.arange(len(active)), next_nodes["sort"], next_nodes["question"]):
            rows, records = active[alike], next_nodes.take(alike)
            sort, nodes = self.sorts[records["sort"][0]].name, self._nodes(records)
            match records["question"][0]:
                case _NextChoice.OPERATION:
                    depth_left = records["depth_left"][:, None]
                    yield rows, self.growth.operation_logits(sort, nodes, depth_left)
                case _NextChoice.BARE_OR_VARIABLE:
                    yield rows, self.request.structure_logits(sort, nodes.vectors)
                case _NextChoice.WORD:
                    for part in in_parts(np.arange(len(rows)), len(self.request.words(sort))):
                        vectors = nodes.vectors[part[0] : part[-1] + 1]
                        yield rows[part], self.request.word_logits(sort, vectors, nodes.code[part])
                case question:
                    any_sort = question == _NextChoice.INDEX
                    for part, logits in self.growth.variable_logits(sort, nodes, any_sort=any_sort):
                        yield rows[part], logits

    def _continuations(self, drafts: _Drafts, rows: Ints, logits: Tensor) -> _Continuations:
        """The ways to go on from some drafts. No more than fill a beam are kept for each."""
        # (drafts, choices): each draft's score plus the log-softmax of its logits.
        scores = self.request.tempered(logits).double().numpy()
        scores += (drafts.score[rows] - np.log(np.exp(scores).sum(1)))[:, None]
        ranks, random = scores, self.request.random
        if random is not None:
            ranks = scores - np.log(random.standard_exponential(scores.shape))  # adds Gumbel noise
        kept = ranks > -np.inf
        if ranks.shape[1] > self.width:
            best = np.zeros_like(kept)
            np.put_along_axis(best, ranks.argpartition(-self.width)[:, -self.width :], True, 1)
            kept &= best
        row, choice = kept.nonzero()
        rank = ranks[kept]
        if random is not None:
            rank = _capped(rank, ranks.max(1)[row], drafts.rank[rows[row]])
        return _Continuations(rows[row], choice, scores[kept], rank)

    def _decide(self, drafts: _Drafts, choices: Ints) -> None:
        """Close each draft's next node with its choice, and open whatever follows from it."""
        active = np.flatnonzero(choices != NONE)
        closed, choices = self.open_nodes.rows.take(drafts.node[active]), choices[active]
        answers = np.empty(len(active), _ANSWER)
        answers["sort"], answers["question"] = closed["sort"], closed["question"]
        answers["choice"] = choices
        self.answers.add(answers)
        drafts.decision[active] = self.earlier_decision.add(drafts.decision[active])
        drafts.node[active] = closed["next"]

        asked = closed["question"]
        # A word, variable or index ends its node. These two questions may open more.
        leads_on = np.flatnonzero(
            (asked == _NextChoice.OPERATION) | (asked == _NextChoice.BARE_OR_VARIABLE)
        )
        for alike in groups(leads_on, closed["sort"][leads_on], choices[leads_on]):
            self._follow_up(drafts, active[alike], closed.take(alike), choices[alike[0]])
        # These keep their places in the beam, or else the others would not be fair draws.
        too_large = drafts.size > (self.request.max_nodes or MAX_NODES)
        drafts.node[too_large] = drafts.decision[too_large] = NONE

    def _follow_up(self, drafts: _Drafts, rows: Ints, closed: RecordArray, choice: int) -> None:
        """After one `structure` choice at one sort, ask the nodes more or open their arguments."""
        sort, productions = self.sorts[closed["sort"][0]], self.productions[closed["sort"][0]]
        # No operation was chosen, so the same node opens again with its next question.
        if choice >= len(productions):
            is_bare = sort.kind != "object" and choice == BARE_LEAF
            closed["question"] = _FIRST_QUESTION[sort.kind] if is_bare else _NextChoice.VARIABLE
            drafts.node[rows] = self.open_nodes.add(closed)
        elif (operation := productions[choice]).arguments:
            children = self.growth.children(operation, self._nodes(closed))
            depth_left = closed["depth_left"] - 1
            # The last argument is pushed first, which leaves the leftmost at the head.
            for name, nodes in zip(operation.arguments[::-1], children[::-1], strict=True):
                drafts.node[rows] = self._open(name, nodes, depth_left, drafts.node[rows])
            drafts.size[rows] += len(operation.arguments)

    def _open(
        self, sort: str, nodes: OpenNodes, depth_left: Ints | int, before: Ints | int
    ) -> Ints:
        """Put each node at the head of a list of open nodes, and return the new heads."""
        records = np.empty(len(nodes.code), _OPEN_NODE)
        records["sort"] = number = self.sort_numbers[sort]
        records["question"] = _FIRST_QUESTION[self.sorts[number].kind]
        if self.sorts[number].kind != "object":
            records["question"][self.growth.may_be_variable(sort, nodes)] = (
                _NextChoice.BARE_OR_VARIABLE
            )
        records["vector"] = self.vectors.add(nodes.vectors)
        records["code"], records["innermost"] = nodes.code, nodes.innermost
        records["depth_left"], records["next"] = depth_left, before
        return self.open_nodes.add(records)

    def _nodes(self, records: RecordArray) -> OpenNodes:
        return OpenNodes(self.vectors.get(records["vector"]), records["code"], records["innermost"])

    def _beams(self, drafts: _Drafts) -> list[Beam]:
        """The beam of each code, from its finished drafts. Those given up are left out."""
        histories = self._histories(drafts.decision)
        term_of = cache(partial(_term, self.request, self.productions))  # codes share many terms
        beams = []
        for rows in groups(np.arange(len(drafts.beam)), drafts.beam):
            kept = rows[drafts.decision[rows] != NONE]
            terms = (term_of(histories[row].tobytes()) for row in kept.tolist())
            scored = zip(terms, drafts.score[kept].tolist(), strict=True)
            beams.append(Beam(scored, is_all=len(rows) < self.width))
        return beams

    def _histories(self, decisions: Ints) -> RecordArray:
        """For each last decision, a row of answers from it back to the first, padded with NONE."""
        # NONE is -1, so it finds the row that is appended here, and that row leads to itself.
        padding = np.array([(NONE, NONE, NONE)], _ANSWER)
        answers = np.append(self.answers.rows[: self.answers.count], padding)
        earlier = np.append(self.earlier_decision.rows[: self.answers.count], NONE)
        columns = [decisions]
        while (columns[-1] != NONE).any():
            columns.append(earlier[columns[-1]])
        return answers.take(np.stack(columns, 1))


#: By the kind of a node's sort, unless it must first answer BARE_OR_VARIABLE.
_FIRST_QUESTION = {
    "object": _NextChoice.OPERATION,
    "data": _NextChoice.WORD,
    "index": _NextChoice.INDEX,
}


def _term(request: Request, productions: list[list[Operation]], history: bytes) -> Term:
    """The term that some answers make. They come last first, so arguments precede operations."""
    sorts = list(request.decoder.signature.sorts)
    built: list[Any] = []
    for sort, question, choice in np.frombuffer(history, _ANSWER).tolist():
        if question == NONE:
            break
        if question == _NextChoice.OPERATION and choice < len(productions[sort]):
            operation = productions[sort][choice]
            arguments = [built.pop() for _ in operation.arguments]
            built.append(unchecked_term(operation.name, *arguments))
        elif question == _NextChoice.WORD:
            built.append(request.words(sorts[sort])[choice])
        elif question == _NextChoice.VARIABLE:
            built.append(unchecked_term(BOUND_VAR, choice))
        elif question == _NextChoice.INDEX:
            built.append(choice)
    term: Term = built[0]
    return term


def _capped(ranks: Reals, largest: Reals, cap: Reals) -> Reals:
    """Gumbel draws, moved so that the `largest` among their siblings is at the `cap`.

    This is -log(exp(-cap) - exp(-largest) + exp(-ranks)), in a form that does not overflow.
    """
    with np.errstate(divide="ignore"):
        below = cap - ranks + np.log(-np.expm1(ranks - largest))
    capped: Reals = cap - np.logaddexp(0.0, below)
    return capped
