"""Codes in bulk: encoded and decoded in parts that keep the memory small, and kept in files.

A code is the vector that an encoder gives a term, and from which a decoder makes one.

A file has a JSON list of numbers a line, or a NumPy matrix if its name ends in .npy.
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from logic.errors import KanlogError
from logic.files import StrPath, read_text, replacing, writing
from qvr_bridge.nn.base.batch import in_runs
from qvr_bridge.nn.decoder.decoder import Decoder
from qvr_bridge.nn.decoder.growth import OvergrownError
from qvr_bridge.nn.encoder.encoder import Encoder
from qvr_bridge.terms import Term

NODE_NUMBERS = 2**23  # about so many numbers are in the nodes' vectors in one call of an encoder
CODE_NUMBERS = 2**18  # and at most so many in the codes of one call of a decoder

DecodedTerms = list[Term | None]  # None where a term grew too large, or none passed the rules


@torch.no_grad()
def encoded(encoder: Encoder, terms: Sequence[Term]) -> Iterator[tuple[list[Term], Tensor]]:
    """The terms in order, some at a time, with their codes."""
    nodes = math.ceil(NODE_NUMBERS / max(encoder.widths.values()))
    for some in in_runs(encoder.signature, terms, nodes):
        yield some, encoder(some)


def exact_share(encoder: Encoder, decoder: Decoder, terms: Sequence[Term]) -> float:
    """The share of terms that greedy decoding gives back exactly."""
    exact = sum(int(decoder.reconstructs(*part).sum()) for part in encoded(encoder, terms))
    return exact / len(terms)


def decoded(
    decoder: Decoder, codes: Tensor, beam: int | None, **search: Any
) -> Iterator[DecodedTerms]:
    """The greedy decoding of each code, or the best in a beam. `search` goes to the decoder."""

    def best(some: Tensor) -> DecodedTerms:
        beams = decoder.beam(some, beam or 1, count=1, **search)
        return [scored[0][0] if scored else None for scored in beams]

    return _in_parts(best if beam else partial(decoder.greedy, **search), codes, copies=1)


def sampled(
    decoder: Decoder, codes: Tensor | None, count: int, seed: int, **search: Any
) -> Iterator[DecodedTerms]:
    """So many random terms for each code, or else for the zero vector."""
    random = np.random.default_rng(seed)

    def sample(some: Tensor) -> DecodedTerms:
        terms: DecodedTerms = decoder.sample(some, seed=int(random.integers(2**62)), **search)
        return terms

    return _in_parts(sample, torch.zeros(1, decoder.width) if codes is None else codes, count)


def _in_parts(
    decode: Callable[[Tensor], DecodedTerms], codes: Tensor, copies: int
) -> Iterator[DecodedTerms]:
    """Decode each code `copies` times by `decode`, and yield the terms a part at a time.

    How large the terms grow is not known beforehand, so the parts shrink when they must.
    """
    done, total = 0, len(codes) * copies  # counts of terms
    size = max(1, CODE_NUMBERS // codes.shape[1])
    while done < total:
        rows = torch.arange(done, min(done + size, total)) // copies  # with 2 copies: 0, 0, 1, 1
        try:
            terms = decode(codes[rows])
        except OvergrownError:
            if len(rows) == 1:
                raise
            size = len(rows) // 2
        else:
            done += len(rows)
            yield terms


def _is_numpy(path: StrPath) -> bool:
    return str(path).lower().endswith(".npy")


def code_lines(parts: Iterable[Tensor]) -> Iterator[str]:
    """Each code with just enough digits to be read back exactly."""
    for part in parts:
        digits = 17 if part.dtype == torch.float64 else 9
        line = "[" + ", ".join([f"%.{digits}g"] * part.shape[1]) + "]\n"
        yield from (line % tuple(row) for row in part.tolist())


def write_codes(path: StrPath, parts: Iterable[Tensor], inputs: Iterable[StrPath]) -> None:
    """Write matrices of codes as one file, which must not be one of the command's `inputs`."""
    if _is_numpy(path):
        with replacing(path, inputs) as scratch, open(scratch, "wb") as binary:
            np.save(binary, np.concatenate([part.cpu().numpy() for part in parts]))
    else:
        with writing(path, inputs) as out:
            out.writelines(code_lines(parts))


def read_codes(path: StrPath, width: int) -> Tensor:
    """A matrix of this width, with at least one row."""
    file = str(path)
    if _is_numpy(path):
        try:
            with open(path, "rb") as binary:
                codes = np.atleast_2d(np.lib.format.read_array(binary, allow_pickle=False))
        except Exception as error:  # a damaged header fails anywhere in Python's own parser
            reason = getattr(error, "strerror", None) or "not a whole NumPy matrix of numbers"
            raise KanlogError(f"cannot read: {reason}", file=file) from None
        _check(codes, axes=2, width=width, file=file, line=None)
    else:
        lines = enumerate(read_text(path, or_stdin=True).split("\n"), start=1)
        codes = np.array([_row(text, width, file, line) for line, text in lines if text.strip()])
    if not len(codes):
        raise KanlogError("this file has no codes", file=file)
    return torch.from_numpy(codes if codes.dtype == np.float32 else codes.astype(np.float64))


def _row(text: str, width: int, file: str, line: int) -> np.ndarray:
    try:
        row = np.array(json.loads(text))
    except (ValueError, RecursionError):
        hint = "write each code on one line, as in [0.5, -1.25]"
        raise KanlogError("not a JSON list of numbers", file=file, line=line, hint=hint) from None
    _check(row, axes=1, width=width, file=file, line=line)
    return row


def _check(codes: np.ndarray, axes: int, width: int, file: str, line: int | None) -> None:
    if codes.dtype.kind not in "fiu" or codes.ndim != axes or not np.isfinite(codes).all():
        raise KanlogError("a code is a list of finite numbers", file=file, line=line)
    if codes.shape[-1] != width:
        cause = f"the decoder takes codes of width {width}, not {codes.shape[-1]}"
        raise KanlogError(cause, file=file, line=line)
