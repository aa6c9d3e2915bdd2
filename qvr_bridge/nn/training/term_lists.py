"""Preparing and inspecting the terms that a model is trained on.

A *signature* says which trees, or terms, are well formed. Its *object* sorts hold subterms, and its
*data* sorts hold words. A data sort is *open* if the signature does not list its words, so that
they must be gathered from the terms.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from qvr_bridge.checking.checker import Signature
from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.base.batch import TermBatch, batch_of, in_runs
from qvr_bridge.nn.encoder.encoder import Encoder
from qvr_bridge.nn.model import open_sorts
from qvr_bridge.terms import Term, Word, word_key

NODES_AT_ONCE = 2**17  # terms are inspected about so many nodes at a time


def split(
    signature: Signature, terms: Sequence[Term], share: float, seed: int
) -> tuple[list[Term], list[Term]]:
    """Terms to train on, and a share of the distinct terms held out with all their copies."""
    # A flat is a term's packed form. Two are equal just when the terms are, and compare quicker.
    flats = signature.checker.check(terms)
    distinct = dict(zip(flats, terms, strict=True))
    random_ranks = np.random.default_rng(seed).permutation(len(distinct)).tolist()
    held_out_count = int(share * len(distinct))
    held_out = {
        flat: term
        for (flat, term), rank in zip(distinct.items(), random_ranks, strict=True)
        if rank < held_out_count
    }
    training = [term for term, flat in zip(terms, flats, strict=True) if flat not in held_out]
    return training, list(held_out.values())


def open_vocabularies(signature: Signature, terms: Sequence[Term]) -> dict[str, list[Word]]:
    """The words that these terms use, for each open data sort that they use, in a fixed order."""
    # By sort, and then by the word's key, which tells 1 from 1.0.
    used: dict[str, dict[Hashable, Word]] = {sort: {} for sort in open_sorts(signature)}
    if not used:
        return {}
    for batch in _batches(signature, terms):
        for leaves in batch.words():
            if leaves.sort in used:
                used[leaves.sort] |= {word_key(word): word for word in leaves.words}
    return {
        sort: [words[key] for key in sorted(words, key=str)]
        for sort, words in used.items()
        if words
    }


def unseen_words(encoder: Encoder, terms: Sequence[Term]) -> int:
    """How many of the terms' distinct words have no row in the encoder's tables of vectors."""
    count = 0
    for sort, words in open_vocabularies(encoder.signature, terms).items():
        rows = encoder.embeddings[sort].rows(words, grow=False)
        count += int((rows == NONE).sum())
    return count


def depths(signature: Signature, terms: Sequence[Term]) -> list[int]:
    """The depth that a decoder needs for each term: that of its deepest node of an object sort."""
    deepest: list[int] = []
    for batch in _batches(signature, terms):
        object_depths = np.where(batch.of_kind("object"), batch.depth, 0)
        # A term's nodes run from its root to the next term's.
        deepest += np.maximum.reduceat(object_depths, batch.roots).tolist()
    return deepest


def _batches(signature: Signature, terms: Sequence[Term]) -> Iterator[TermBatch]:
    """The terms in order, some at a time, as arrays with an entry for each node."""
    for some in in_runs(signature, terms, NODES_AT_ONCE):
        yield batch_of(signature, some, signature.sort().name)
