"""Beam search for the likeliest terms of a batch of codes.

A *code* is the vector that a term is decoded from. A *draft* is a term in the making, and a code's
*beam* is its `width` best drafts. In each step, every unfinished draft decides its leftmost open
node in every possible way: as each operation, word or variable. Each beam then keeps the best of
those continuations and of its finished drafts. agendas.py knows the nodes and builds the terms;
this file only ranks.

With a random generator, the search draws terms without replacement, and gives them in the order
drawn. That is stochastic beam search (Kool, van Hoof and Welling, 2019): drafts are ranked by
log-probability plus Gumbel noise, drawn so that a draft's best continuation has the draft's rank.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.base.arrays import Ints, groups
from qvr_bridge.nn.decoder.agendas import Agendas, Histories, TermSpeller
from qvr_bridge.nn.decoder.growth import MAX_PENDING_NUMBERS, OvergrownError
from qvr_bridge.nn.decoder.request import Request
from qvr_bridge.terms import Term

#: Codes are searched together while one vector for each of their drafts takes this many numbers.
NUMBERS_AT_ONCE = 2**20
#: A draft is given up past this many nodes, unless the request says otherwise.
MAX_NODES = 5000

Reals = NDArray[np.float64]
ScoredTerm = tuple[Term, float]  # with its log-probability


class Beam(NamedTuple):
    """One code's terms, best first. They are built as they are asked for."""

    terms: Iterator[ScoredTerm]
    is_all: bool  # whether the decoder has no others


def search(request: Request, code_rows: Ints, width: int) -> Iterator[Beam]:
    """For each of these rows of the request's codes, what is left in a beam of this width."""
    if not len(code_rows):
        return
    is_one_code = len(code_rows) == 1
    if is_one_code or len(code_rows) * width * request.codes.shape[1] <= NUMBERS_AT_ONCE:
        try:
            beams = _BeamSearch(request, width).run(code_rows)
        except OvergrownError:
            if is_one_code:
                raise
        else:
            yield from beams
            return
    # Too much for one search.
    for half in np.array_split(code_rows, 2):
        yield from search(request, half, width)


class _Drafts(NamedTuple):
    """Unfinished and finished terms, a row each."""

    beam: Ints  # which of the search's codes it belongs to
    agenda: Ints  # its open nodes, as a list in `Agendas`; NONE (-1) if it is finished
    history: Ints  # its decisions, as a list in `Histories`
    size: Ints  # its nodes so far, open or not
    score: Reals  # its log-probability so far
    rank: Reals  # the score, with noise if the search is random

    def subset(self, rows: Ints) -> _Drafts:
        return _Drafts(*(column[rows] for column in self))


class _Continuations(NamedTuple):
    """Ways in which drafts can go on, a row each."""

    draft: Ints  # a row of the drafts
    choice: Ints  # a column of its logits; NONE for a finished draft, which stays as it is
    score: Reals
    rank: Reals


class _BeamSearch:
    """One search, in which the drafts of all the codes take their steps together."""

    def __init__(self, request: Request, width: int) -> None:
        self.request = request
        self.width = width
        self.max_nodes = MAX_NODES if request.max_nodes is None else request.max_nodes
        self.agendas = Agendas(request)
        self.histories = Histories()

    def run(self, code_rows: Ints) -> list[Beam]:
        count = len(code_rows)
        drafts = _Drafts(
            beam=np.arange(count),
            agenda=self.agendas.of_roots(code_rows),
            history=np.full(count, NONE),
            size=np.ones(count, np.int64),
            score=np.zeros(count),
            rank=np.zeros(count),
        )
        retired: list[_Drafts] = []  # of the beams in which every draft is finished
        while len(drafts.beam):
            drafts = self._step(drafts)
            unfinished_in_beam = np.bincount(drafts.beam, drafts.agenda != NONE)
            beam_goes_on = unfinished_in_beam[drafts.beam] > 0
            if not beam_goes_on.all():
                retired.append(drafts.subset(~beam_goes_on))
                drafts = drafts.subset(beam_goes_on)
            if self.agendas.node_count * self.request.codes.shape[1] > MAX_PENDING_NUMBERS:
                raise OvergrownError.at(self.agendas.node_count)
        return self._beams(_Drafts(*map(np.concatenate, zip(*retired, strict=True))))

    def _step(self, drafts: _Drafts) -> _Drafts:
        """The best of the finished drafts, and of all the ways in which the others can go on."""
        done, active = np.flatnonzero(drafts.agenda == NONE), np.flatnonzero(drafts.agenda != NONE)
        no_choice = np.full(len(done), NONE)
        parts = [_Continuations(done, no_choice, drafts.score[done], drafts.rank[done])]
        for places, logits in self.agendas.logits(drafts.agenda[active]):
            parts.append(self._continuations(drafts, active[places], logits))
        ways = _Continuations(*map(np.concatenate, zip(*parts, strict=True)))

        best = _best_of_each_beam(drafts.beam[ways.draft], ways.rank, self.width)
        kept = drafts.subset(ways.draft[best])
        kept = kept._replace(score=ways.score[best], rank=ways.rank[best])
        self._decide(kept, ways.choice[best])
        return kept

    def _continuations(self, drafts: _Drafts, rows: Ints, logits: Tensor) -> _Continuations:
        """The ways to go on from these rows of the drafts: for each, no more than fill a beam."""
        # (rows, choices): each draft's score plus the log-softmax of its logits.
        scores = self.request.tempered(logits).double().numpy()
        scores += (drafts.score[rows] - np.log(np.exp(scores).sum(1)))[:, None]
        ranks, random = scores, self.request.random
        if random is not None:
            ranks = scores - np.log(random.standard_exponential(scores.shape))  # adds Gumbel noise
        is_kept = _largest_in_each_row(ranks, self.width)
        place, choice = is_kept.nonzero()
        draft, rank = rows[place], ranks[is_kept]
        if random is not None:
            rank = _capped(rank, largest=ranks.max(1)[place], cap=drafts.rank[draft])
        return _Continuations(draft, choice, scores[is_kept], rank)

    def _decide(self, drafts: _Drafts, choices: Ints) -> None:
        """Change the unfinished drafts in place, so that each has made its choice."""
        active = np.flatnonzero(choices != NONE)
        answered = self.agendas.answer(drafts.agenda[active], choices[active])
        drafts.history[active] = self.histories.extended(drafts.history[active], answered.answers)
        drafts.agenda[active] = answered.agendas
        drafts.size[active] += answered.new_nodes
        # A draft that is given up counts as finished. It keeps its place in the beam, or else the
        # others would not be fair draws.
        is_given_up = drafts.size > self.max_nodes
        drafts.agenda[is_given_up] = drafts.history[is_given_up] = NONE

    def _beams(self, drafts: _Drafts) -> list[Beam]:
        """The beam of each code, from its finished drafts. Those given up are left out."""
        answers, speller = self.histories.table(drafts.history), TermSpeller(self.request)
        beams = []
        for rows in groups(np.arange(len(drafts.beam)), drafts.beam):
            complete = rows[drafts.size[rows] <= self.max_nodes]
            terms = (speller.term(answers[row]) for row in complete.tolist())
            scored = zip(terms, drafts.score[complete].tolist(), strict=True)
            beams.append(Beam(scored, is_all=len(rows) < self.width))
        return beams


def _best_of_each_beam(beams: Ints, ranks: Reals, width: int) -> Ints:
    """The places of each beam's `width` highest ranks, beam after beam and best first.

    >>> _best_of_each_beam(np.array([1, 0, 0, 0]), np.array([-1.0, -3.0, -9.0, -2.0]), 2).tolist()
    [3, 1, 0]
    """
    order = np.lexsort((-ranks, beams))  # its last key is the main one
    sorted_beams = beams[order]
    start_of_beam = np.searchsorted(sorted_beams, sorted_beams)
    best: Ints = order[np.arange(len(order)) - start_of_beam < width]
    return best


def _largest_in_each_row(ranks: Reals, count: int) -> Ints:
    """A mask of the `count` largest ranks in each row, but for any of -inf."""
    is_possible: Ints = ranks > -np.inf
    if ranks.shape[1] > count:
        is_large = np.zeros_like(is_possible)
        np.put_along_axis(is_large, ranks.argpartition(-count)[:, -count:], True, 1)
        is_possible &= is_large
    return is_possible


def _capped(ranks: Reals, largest: Reals, cap: Reals) -> Reals:
    """Gumbel draws, moved so that the `largest` among their siblings is at the `cap`.

    This is -log(exp(-cap) - exp(-largest) + exp(-ranks)), in a form that does not overflow.
    """
    with np.errstate(divide="ignore"):
        below = cap - ranks + np.log(-np.expm1(ranks - largest))
    capped: Reals = cap - np.logaddexp(0.0, below)
    return capped
