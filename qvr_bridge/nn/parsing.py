"""A semantic parser: from sentences to trees that are well typed by its training set.

>>> from logic.corpus import read_corpus
>>> train = read_corpus([{"sentence": "size of ohio", "form": "size(state('ohio'))"}]).examples
>>> parser = SemanticParser(train, width=8)
>>> parser(parser.training_pairs).backward()  # the loss, for any optimizer
>>> len(parser.parse(["size of utah", "size of iowa"]))
2

The parser has three parts:

- A *signature*, induced from the training trees, says which function takes which arguments. The
  trees that it allows are called *terms*.
- A *sentence encoder* gives each word of a sentence a vector. It is any module that takes a list of
  lists of words, and returns a padded tensor (sentences, length, width). `GruWords` is the default.
- A *decoder* grows a term from a *code*, one vector for the whole sentence. It attends to the
  words' vectors, and may copy words, so it can write a name that training lacks.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence

from logic.corpus import Example, Tree
from logic.errors import KanlogError
from qvr_bridge.induction import induce
from qvr_bridge.nn.base.modules import evaluation_mode
from qvr_bridge.nn.decoder.decoder import Decoder
from qvr_bridge.nn.training.term_lists import depths
from qvr_bridge.resolver import resolve
from qvr_bridge.terms import Term

PARSER_WIDTH = 128
LEAST_DEPTH = 20  # a parser's terms may nest this deep, or as deep as those of its training set
SENTENCES_AT_ONCE = 512  # in `parse`, which bounds its memory

# In training only:
HIDDEN_SHARE = 0.05  # `GruWords` reads this share of words as unknown, to train that embedding
EMBEDDING_DROPOUT = 0.4
STATE_DROPOUT = 0.3


class TrainingPair(NamedTuple):
    """A sentence, and the term that the parser should give for it."""

    words: list[str]
    term: Term


class SemanticParser(nn.Module):
    """Call it with some of its `training_pairs` for their loss, and then use `parse`.

    The `encoder`, if you give one, must give vectors of this `width`.
    """

    def __init__(
        self,
        train: Iterable[Example],
        encoder: nn.Module | None = None,
        *,
        width: int = PARSER_WIDTH,
    ) -> None:
        super().__init__()
        examples = list(train)
        self.induced = induce(examples)
        sentences = _split([example.sentence for example in examples])
        terms = [self.induced.term(example) for example in examples]
        self.training_pairs = list(map(TrainingPair, sentences, terms))

        (signature,) = resolve(self.induced.source(width)).signatures.values()
        depth = max(LEAST_DEPTH, *depths(signature, terms))
        self.decoder = Decoder(
            signature, depth=depth, vocabularies=self.induced.vocabularies, memory=width
        )
        self.encoder = GruWords(sentences, width) if encoder is None else encoder

    def forward(self, pairs: Sequence[TrainingPair]) -> Tensor:
        """The mean negative log-probability of the pairs' terms, given their sentences."""
        codes, memory, mask, words = read_sentences(self.encoder, [pair.words for pair in pairs])
        terms = [pair.term for pair in pairs]
        return -self.decoder.log_prob(terms, codes, memory=memory, mask=mask, words=words).mean()

    @torch.no_grad()
    def parse(self, sentences: Iterable[str]) -> list[Tree]:
        """The greedy tree of each sentence. It is found without dropout, even in training mode."""
        listed, trees = _split(sentences), []
        with evaluation_mode(self):
            for start in range(0, len(listed), SENTENCES_AT_ONCE):
                batch = listed[start : start + SENTENCES_AT_ONCE]
                codes, memory, mask, words = read_sentences(self.encoder, batch)
                terms = self.decoder.greedy(codes, memory=memory, mask=mask, words=words)
                trees += [self.induced.tree(term) for term in terms]
        return trees


def _split(sentences: Iterable[str]) -> list[list[str]]:
    if isinstance(sentences, str):
        raise KanlogError("a parser takes a list of sentences, and this is one string")
    split = [sentence.split() for sentence in sentences]
    if [] in split:
        raise KanlogError(f"a parser needs sentences, and number {split.index([]) + 1} is empty")
    return split


class ReadSentences(NamedTuple):
    """What a decoder needs of some sentences. A *position* is a word, or two neighbouring words."""

    codes: Tensor  # (sentences, width)
    memory: Tensor  # (sentences, positions, width)
    mask: Tensor  # (sentences, positions): False at padding
    words: list[list[str]]  # what may be copied from each position


def read_sentences(encoder: nn.Module, sentences: Sequence[Sequence[str]]) -> ReadSentences:
    """Run a sentence encoder, and lay out what it gives for a decoder.

    "in new york" has the positions "in", "new", "york", "in new" and "new york". So a name of two
    words can be copied too.
    """
    states = nn.functional.dropout(encoder(sentences), STATE_DROPOUT, encoder.training)
    _, longest, width = states.shape
    lengths = torch.tensor([len(words) for words in sentences], device=states.device)
    is_word = torch.arange(longest, device=states.device) < lengths[:, None]
    codes = states.masked_fill(~is_word[:, :, None], -torch.inf).amax(1)

    # A pair takes half of each word's vector. From a two-way GRU, those are the first word's
    # forward state and the second's backward state.
    pair_states = torch.cat([states[:, :-1, : width // 2], states[:, 1:, width // 2 :]], 2)
    is_pair = is_word[:, 1:]
    copyable = []
    for words in sentences:
        padded = [*words, *[""] * (longest - len(words))]
        copyable.append(padded + [f"{first} {second}" for first, second in pairwise(padded)])
    memory, mask = torch.cat([states, pair_states], 1), torch.cat([is_word, is_pair], 1)
    return ReadSentences(codes, memory, mask, copyable)


class GruWords(nn.Module):
    """A sentence encoder: each word's embedding, plus its states in a two-way GRU.

    It knows the words of these `sentences`. All others share the embedding with the number 0.
    """

    def __init__(self, sentences: Iterable[Sequence[str]], width: int = PARSER_WIDTH) -> None:
        super().__init__()
        if width % 2:
            raise KanlogError(f"a two-way GRU needs an even width, and not {width}")
        known = sorted({word for words in sentences for word in words})
        self.numbers = {word: number for number, word in enumerate(known, start=1)}
        self.embedding = nn.Embedding(len(known) + 1, width)
        self.gru = nn.GRU(width, width // 2, bidirectional=True)

    def forward(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        device = self.embedding.weight.device
        numbers = [
            torch.tensor([self.numbers.get(word, 0) for word in words], device=device)
            for words in sentences
        ]
        # A packed sequence has the words of all the sentences in its `data`, with no padding.
        packed = pack_sequence(numbers, enforce_sorted=False)
        shown = packed.data
        if self.training:
            shown = shown.masked_fill(torch.rand(shown.shape, device=device) < HIDDEN_SHARE, 0)
        embedded = nn.functional.dropout(self.embedding(shown), EMBEDDING_DROPOUT, self.training)
        states, _ = self.gru(packed._replace(data=embedded))
        summed = states._replace(data=states.data + embedded)
        return pad_packed_sequence(summed, batch_first=True)[0]
