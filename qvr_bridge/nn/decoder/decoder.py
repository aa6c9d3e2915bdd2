"""Decoders: from a vector, a distribution over the well-formed terms up to a depth.

A code is that vector. A term grows from its root down: at each node, small networks (heads) choose
an operation, word or variable, and make the vectors of the arguments. `DecoderBase` holds the
heads, and this file has the public calls. Each checks its arguments and puts them in a `Request`,
for `Scoring` (given terms), `Unfolding` (sample and greedy) or `search` (beam).

In every call, `ctx` has the free variables, and `sort` is that of the root, by default the
signature's principal one. `@entry_point` keeps torch.compile out of a call.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np
import torch
from torch import Tensor

from logic.errors import KanlogError
from logic.files import StrPath
from qvr_bridge.constraints import Constraints
from qvr_bridge.nn.base.batch import batch_of
from qvr_bridge.nn.base.context import Context
from qvr_bridge.nn.base.distributed import with_every_parameter
from qvr_bridge.nn.base.transforms import entry_point
from qvr_bridge.nn.bodies.losses import fire, open_step
from qvr_bridge.nn.bodies.namespace import Scriptable
from qvr_bridge.nn.bodies.values import BodyValue, Column, Frame, describe
from qvr_bridge.nn.decoder import scoring
from qvr_bridge.nn.decoder.base import DecoderBase
from qvr_bridge.nn.decoder.beam import search
from qvr_bridge.nn.decoder.constrained import EFFORT, RuleFilter
from qvr_bridge.nn.decoder.copying import SourceWords
from qvr_bridge.nn.decoder.memory import Memory
from qvr_bridge.nn.decoder.request import Request
from qvr_bridge.nn.decoder.sampling import Unfolding
from qvr_bridge.resolver.entries import MAX_COUNT
from qvr_bridge.terms import Term, Word, is_lone

RuleSource = Constraints | StrPath | Iterable[StrPath]
LOWEST_TEMPERATURE = 1e-6  # below this, float32 logits overflow
HIGHEST_TEMPERATURE = 1e6  # above this, all choices are as good as even


class Decoder(DecoderBase, Scriptable):
    """Scores, samples and searches for terms. Every call takes one code or a matrix of them.

    A choice is offered only if it can finish within the `depth` that is left, so every sample is
    well formed and the probabilities sum to 1. `vocabularies` has the words of open data sorts.
    `structure` and `primitive` hold your own heads by sort, and `factor` by operation.

    A decoder made with `memory=WIDTH` attends to a source, by `attention` if you give one. Its
    calls take `memory`, of shape (batch, length, WIDTH); a Boolean `mask`, which is False at
    padding; and `words`, with the word that may be copied from each position of each source.

    With `rules`, which are rule files or `Constraints`, a call gives only terms that pass them. The
    search for one ends with a beam as wide as `effort`, and warns if it has found none.
    """

    METHODS = ("log_prob", "sample", "greedy")  # what an expression in a .qvr file may call

    @entry_point
    def log_prob(
        self,
        terms: Term | Word | Iterable[Term | Word],
        codes: Tensor,
        ctx: Context | None = None,
        sort: str | None = None,
        *,
        memory: Tensor | None = None,
        mask: Tensor | None = None,
        words: SourceWords | None = None,
    ) -> Tensor:
        """The log-probability of a term, or of each of a list; -inf if it cannot be produced.

        A lone term or a lone code is paired with each of the others.
        """
        listed, matrix = self._paired(terms, codes, sort)
        request = self._request(matrix, ctx, sort, memory, mask, words)
        scores = scoring.log_probs(_choices(request, listed, greedy=False), matrix)
        # Changes no value: DistributedDataParallel needs a gradient for every parameter.
        scores = with_every_parameter(self, scores)
        # Within a training step, this evaluates the losses on this decoder, with these names.
        fire("decoder", self, {"term": Column(listed), "code": matrix}, len(listed))
        return scores[0] if is_lone(terms) and codes.dim() == 1 else scores

    @entry_point
    @torch.no_grad()
    def reconstructs(
        self,
        terms: Term | Word | Iterable[Term | Word],
        codes: Tensor,
        ctx: Context | None = None,
        sort: str | None = None,
        *,
        memory: Tensor | None = None,
        mask: Tensor | None = None,
        words: SourceWords | None = None,
    ) -> Tensor:
        """Whether `greedy` would give exactly each term. It costs no more than scoring."""
        listed, matrix = self._paired(terms, codes, sort)
        request = self._request(matrix, ctx, sort, memory, mask, words)
        exact = scoring.all_greedy(_choices(request, listed, greedy=True), matrix)
        return exact[0] if is_lone(terms) and codes.dim() == 1 else exact

    @entry_point
    def sample(
        self,
        codes: Tensor,
        ctx: Context | None = None,
        sort: str | None = None,
        *,
        memory: Tensor | None = None,
        mask: Tensor | None = None,
        words: SourceWords | None = None,
        seed: int | None = None,
        max_nodes: int | None = None,
        temperature: float = 1.0,
        rules: RuleSource | None = None,
        effort: int = EFFORT,
    ) -> Any:
        """A random term for a code, or a list with one for each row.

        Without a `seed`, torch's global generator gives one. Every choice's logits are divided by
        the `temperature`. None stands for a term that outgrows `max_nodes`, or is not found.
        """
        if not LOWEST_TEMPERATURE <= temperature <= HIGHEST_TEMPERATURE:
            raise KanlogError(
                f"a temperature is from {LOWEST_TEMPERATURE:g} to {HIGHEST_TEMPERATURE:g}",
                hint="greedy decoding is the limit at 0",
            )
        seed = int(torch.randint(2**62, (), device="cpu")) if seed is None else seed % 2**64
        request = self._request(
            self._matrix(codes, sort), ctx, sort, memory, mask, words, max_nodes
        )
        request.random, request.temperature = np.random.default_rng(seed), temperature
        terms = self._unfold(request, rules, effort)
        return terms[0] if codes.dim() == 1 else terms

    forward = sample

    @entry_point
    def greedy(
        self,
        codes: Tensor,
        ctx: Context | None = None,
        sort: str | None = None,
        *,
        memory: Tensor | None = None,
        mask: Tensor | None = None,
        words: SourceWords | None = None,
        max_nodes: int | None = None,
        rules: RuleSource | None = None,
        effort: int = EFFORT,
    ) -> Any:
        """Like `sample`, but takes the likeliest choice at every node.

        A term that breaks the rules gives way to the best that beam search finds to pass.
        """
        request = self._request(
            self._matrix(codes, sort), ctx, sort, memory, mask, words, max_nodes
        )
        terms = self._unfold(request, rules, effort)
        return terms[0] if codes.dim() == 1 else terms

    @entry_point
    def beam(
        self,
        codes: Tensor,
        width: int,
        ctx: Context | None = None,
        sort: str | None = None,
        *,
        memory: Tensor | None = None,
        mask: Tensor | None = None,
        words: SourceWords | None = None,
        count: int | None = None,
        max_nodes: int | None = None,
        rules: RuleSource | None = None,
        effort: int = EFFORT,
    ) -> Any:
        """Pairs of term and log-probability for a code, best first; or such a list for each row.

        There are at most `count`, which is the beam's `width` unless it is given.
        """
        count = width if count is None else count
        _check_counts(width=width, count=count)
        request = self._request(
            self._matrix(codes, sort), ctx, sort, memory, mask, words, max_nodes
        )
        every_code = np.arange(len(request.codes))
        rule_filter = _rule_filter(request, rules, effort)
        with torch.no_grad():
            if rule_filter:
                best = rule_filter.best(every_code, width, count)
            else:
                beams = search(request, every_code, width)
                best = [list(islice(beam.terms, count)) for beam in beams]
        self._fire([scored[0][0] if scored else None for scored in best], request.codes)
        return best[0] if codes.dim() == 1 else best

    def call_in_body(self, frame: Frame, method: str, arguments: list[BodyValue]) -> BodyValue:
        """Serve a call in a .qvr expression, such as the loss `-D.log_prob(term, code)`.

        The expression runs for a batch of examples, the frame's rows. Scoring serves them all at
        once, and any other call falls back on one row at a time.
        """
        if method == "__call__" and len(arguments) == 1:
            return Distribution(self, arguments[0])
        if method == "log_prob" and len(arguments) == 2:
            terms, codes = frame.rows(arguments[0]), frame.each_row(frame.tensor(arguments[1]))
            if codes.dim() == 2 and all(isinstance(term, Term) for term in terms):
                return self.log_prob(terms, codes)
        return super().call_in_body(frame, method, arguments)

    def _request(
        self,
        codes: Tensor,
        ctx: Context | None,
        sort: str | None,
        memory: Tensor | None,
        mask: Tensor | None,
        words: SourceWords | None,
        max_nodes: int | None = None,
    ) -> Request:
        """The checked inputs of one call. `codes` is a matrix."""
        for name, declared in self.signature.sorts.items():
            if declared.kind == "data" and name not in self.vocabularies:
                raise KanlogError(
                    f"the data sort {name} has an open vocabulary, and a decoder needs its words",
                    hint=f"give it a vocab, or load with vocabularies={{{name!r}: [...]}}",
                )
        sources = None
        if self.memory_width:
            if memory is None:
                raise KanlogError(
                    "this decoder attends to a source, and was given none",
                    hint="call it from Python with memory=, of shape (batch, length, width)",
                )
            sources = Memory(memory, mask, words, codes, self.memory_width)
        elif any(given is not None for given in (memory, mask, words)):
            hint = "declare it with [memory=WIDTH]"
            raise KanlogError("this decoder does not attend to a source", hint=hint)
        root = self.signature.sort(sort).name
        return Request(self, codes, ctx or Context(), root, sources, max_nodes)

    def _unfold(self, request: Request, rules: RuleSource | None, effort: int) -> list[Term | None]:
        """Grow a term for each code, and replace those that break the rules."""
        rule_filter = _rule_filter(request, rules, effort)
        with torch.no_grad():
            terms = Unfolding(request).run()
            if rule_filter:
                terms = rule_filter.mended(terms)
        self._fire(terms, request.codes)
        return terms

    def _fire(self, terms: list[Term | None], codes: Tensor) -> None:
        """Within a training step, evaluate this decoder's losses on the terms that were found."""
        if open_step(self):
            rows = [row for row, term in enumerate(terms) if term is not None]
            trace = {"term": Column([terms[row] for row in rows]), "code": codes[rows]}
            fire("decoder", self, trace, len(terms), rows)

    def _matrix(self, codes: Tensor, sort: str | None) -> Tensor:
        """One code or many as a matrix, on the decoder's device."""
        root = self.signature.sort(sort).name
        width = self.widths[root]
        if not isinstance(codes, Tensor) or codes.dim() not in (1, 2) or codes.shape[-1] != width:
            # `describe` skips a first axis, which it takes for a batch's.
            given = describe(codes[None] if isinstance(codes, Tensor) else codes)
            raise KanlogError(f"a code of sort {root} is a vector of width {width}, not {given}")
        return codes.to(self.like).reshape(-1, width)

    def _paired(self, terms: Any, codes: Tensor, sort: str | None) -> tuple[list[Any], Tensor]:
        """A list of terms, and a matrix with the code of each."""
        matrix = self._matrix(codes, sort)
        if is_lone(terms):
            return [terms] * len(matrix), matrix
        listed = list(terms)
        if codes.dim() == 2 and len(listed) != len(matrix):
            raise KanlogError(f"there are {len(listed)} terms and {len(matrix)} codes")
        return listed, matrix.expand(len(listed), -1)


def _choices(request: Request, terms: list[Term], *, greedy: bool) -> Iterable[scoring.Choices]:
    """The choices that the decoder faces along these terms, with those that they make."""
    batch = batch_of(request.decoder.signature, terms, request.sort, request.context.sorts)
    return scoring.Scoring(request, batch, greedy=greedy).choices() if terms else []


def _rule_filter(request: Request, rules: RuleSource | None, effort: int) -> RuleFilter | None:
    """What keeps only the terms that pass the rules, or None if there are no rules."""
    _check_counts(effort=effort)
    if not rules:
        return None
    if not isinstance(rules, Constraints):
        rules = Constraints(*([rules] if isinstance(rules, str | os.PathLike) else rules))
    return RuleFilter(request, rules, effort)


def _check_counts(**counts: object) -> None:
    for name, count in counts.items():
        if not isinstance(count, Integral) or not 1 <= int(count) <= MAX_COUNT:
            raise KanlogError(f"the {name} must be a whole number from 1 to {MAX_COUNT:,}")


@dataclass
class Distribution(Scriptable):
    """What `D(code)` is in a written expression: `D(code).log_prob(t)` is `D.log_prob(t, code)`."""

    METHODS = Decoder.METHODS

    decoder: Decoder
    codes: BodyValue

    def call_in_body(self, frame: Frame, method: str, arguments: list[BodyValue]) -> BodyValue:
        return self.decoder.call_in_body(frame, method, [*arguments, self.codes])
