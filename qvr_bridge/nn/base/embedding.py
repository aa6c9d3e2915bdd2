"""Learned vectors by word, for closed and open vocabularies.

A closed vocabulary lists its words at the start. An open one meets them during training, so its
table must grow while an optimizer holds its parameters, and must be saved with its words.

A word has two names here. Its text, from `show_word`, is what is saved and what seeds its first
vector. Its key, from `word_key`, is quicker to make, and serves for look-ups.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Hashable, Iterator, Sequence
from copy import deepcopy
from functools import lru_cache
from itertools import repeat, takewhile, zip_longest
from typing import Any, NamedTuple
from weakref import WeakSet

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from logic.errors import KanlogError, LimitError
from qvr_bridge.checking.flat import NONE
from qvr_bridge.nn.base.arrays import Ints, as_tensor
from qvr_bridge.nn.base.distributed import HOW_TO_SHARE_WORDS, GrowingTable
from qvr_bridge.nn.base.layers import INITIAL_SCALE
from qvr_bridge.nn.base.transforms import transforming
from qvr_bridge.terms import Word, show_word, word_key

#: An open vocabulary has a first block of so many rows, and each spare one doubles its room.
FIRST_BLOCK, SPARE_BLOCKS = 64, 16


@lru_cache(1024)
def _drawn(seed: int, text: str, scale: float, width: int) -> NDArray[np.float64]:
    """A random vector that depends only on these arguments, so it is the same in every process."""
    digest = hashlib.sha256(f"{seed} {text}".encode()).digest()
    return np.random.default_rng(list(digest)).normal(0.0, scale, width)


class KnownWords(Sequence[Word]):
    """Some words of a vocabulary that only ever grows, given by their places in it.

    A `WordEmbedding` remembers the row of each place, and so need not look the words up again.
    benchmarks/qvr_tree_lstm.py shows the gain.
    """

    def __init__(self, vocabulary: Sequence[Word], numbers: Ints) -> None:
        self.vocabulary = vocabulary
        self.numbers = numbers

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[Word]:
        return (self.vocabulary[number] for number in self.numbers.tolist())

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return KnownWords(self.vocabulary, self.numbers[place])
        return self.vocabulary[self.numbers[place]]


class _RowsByPlace(NamedTuple):
    """A table's row for each place in one vocabulary, or NONE where it has not been looked up."""

    vocabulary: Sequence[Word] = ()
    rows: Ints = np.empty(0, np.int64)


class WordEmbedding(GrowingTable):
    """A vector for each word, told apart by type and value.

    The words given at the start have their rows at once. Any other word's vector is drawn from the
    word and the seed, and in training it becomes a row on first sight.

    Rows live in blocks, which are all parameters from the start. A block is empty until it is
    needed, so it has had no gradient by then, and an optimizer has no state of the wrong shape.

    Deep copies give a new word the same row, so that their weights can be averaged. Ranks under
    DDP cannot agree on a new row, so there a table takes no more words.

    `_row_of_text` is the record of which word has which row. `_row_of_key` and `_rows_by_place` are
    caches of it, which stay right as rows are added, and are emptied when a state is loaded.
    """

    _rows_by_place = _RowsByPlace()  # until the first `KnownWords` come

    def __init__(
        self, width: int, words: Sequence[Word] | None = None, scale: float = INITIAL_SCALE
    ) -> None:
        super().__init__()
        self.width = width
        self.scale = scale
        self.seed = int(torch.randint(2**62, (), device="cpu"))
        first = torch.randn(len(words) if words else FIRST_BLOCK, width).mul_(scale)
        spare = [torch.empty(0, width) for _ in range(0 if words else SPARE_BLOCKS)]
        self.blocks = nn.ParameterList([first, *spare])
        self.numbering = 0  # changes when words may have moved to other rows
        self._copies = WeakSet([self])  # this table and its deep copies, which share the set
        self.is_open = not words
        self._set_rows([show_word(word) for word in words or ()])

    def __len__(self) -> int:
        return len(self._row_of_text)

    @property
    def weight(self) -> Tensor:
        filled = list(takewhile(Tensor.numel, self.blocks))
        return torch.cat(filled) if len(filled) > 1 else filled[0]

    def forward(self, words: Sequence[Word | None]) -> Tensor:
        """A matrix with the vector of each word."""
        rows, weight = self.rows(words, grow=self.training), self.weight
        unseen = (rows == NONE).nonzero()[0]
        if not len(unseen):
            return weight.index_select(0, as_tensor(rows, weight))
        vectors = weight.index_select(0, as_tensor(rows.clip(0), weight))  # row 0 for the unseen
        drawn = self._draw([show_word(words[place]) for place in unseen.tolist()])
        return vectors.index_copy(0, as_tensor(unseen, vectors), drawn.to(vectors))

    def rows(self, words: Sequence[Word | None], *, grow: bool) -> Ints:
        """The row of each word in `weight`. Unless that may grow, a new word has NONE."""
        if not isinstance(words, KnownWords):
            return self._looked_up(words, grow)
        vocabulary, row_of_number = self._rows_by_place
        if vocabulary is not words.vocabulary or len(row_of_number) < len(vocabulary):
            row_of_number = np.full(2 * len(words.vocabulary), NONE)  # with room for it to grow
            self._rows_by_place = _RowsByPlace(words.vocabulary, row_of_number)
        rows: Ints = row_of_number[words.numbers]
        unknown = words.numbers[rows == NONE]
        if len(unknown):
            unknown_words = list(KnownWords(words.vocabulary, unknown))
            row_of_number[unknown] = self._looked_up(unknown_words, grow)
            rows = row_of_number[words.numbers]
        return rows

    def _looked_up(self, words: Sequence[Word | None], grow: bool) -> Ints:
        """`rows`, by the words' keys. A key that is met for the first time is found by its text."""
        keys: Sequence[Hashable] = words  # strings alone, or integers alone, are their own keys
        if set(map(type, words)) not in ({str}, {int}):
            keys = [None if word is None else word_key(word) for word in words]
        # `map` here and below, since this runs for every word of every batch.
        rows = np.fromiter(map(self._row_of_key.get, keys, repeat(NONE)), np.int64, len(keys))
        unknown = np.flatnonzero(rows == NONE).tolist()
        if not unknown:
            return rows
        texts = {keys[place]: show_word(words[place]) for place in unknown}
        if grow and any(text not in self._row_of_text for text in texts.values()):
            self._admit(list(texts.values()))
        for key, text in texts.items():
            if text in self._row_of_text:
                self._row_of_key[key] = self._row_of_text[text]
        return np.fromiter(map(self._row_of_key.get, keys, repeat(NONE)), np.int64, len(keys))

    def numbered_words(self) -> list[str]:
        return list(self._row_of_text)

    def assign(self, words: Sequence[Word], vectors: Tensor) -> None:
        """Give these words these vectors, and rows first if they have none."""
        rows, block_start = self.rows(words, grow=True), 0
        for block in self.blocks:
            inside = np.flatnonzero((rows >= block_start) & (rows < block_start + len(block)))
            block.data[rows[inside] - block_start] = vectors[inside].to(block)
            block_start += len(block)

    def _admit(self, texts: list[str]) -> None:
        """Give rows to those of these words that lack one, here and in every copy."""
        # Within torch.func.grad and its like, parameters cannot be changed.
        if transforming():
            hint = "call the model on these words once beforehand, or put it in eval mode"
            raise KanlogError("a new word cannot get a row within torch.func", hint=hint)
        if self.is_distributed:
            new = next(text for text in texts if text not in self._row_of_text)
            cause = f"the new word {new} cannot get a row under DistributedDataParallel"
            raise KanlogError(cause, hint=HOW_TO_SHARE_WORDS)
        for copy in self._copies:  # first catch up, in case a copy is ahead
            self._follow(copy)
        self._append([text for text in texts if text not in self._row_of_text])
        for copy in self._copies:
            copy._follow(self)

    def _follow(self, other: WordEmbedding) -> None:
        """Catch up with a copy whose words are this table's, in the same rows, and then some more.

        New vectors are drawn from the seed, so the two must share that, unless this table is empty.
        """
        if len(other) > len(self) and (self.seed == other.seed or not len(self)):
            texts = list(other._row_of_text)
            if texts[: len(self)] == list(self._row_of_text):
                self.seed = other.seed
                self._append(texts[len(self) :])

    def _append(self, texts: list[str]) -> None:
        """Give words the next rows, filling one block after another.

        An empty block becomes as large as all those before it: 64, 64, 128, 256 rows, and so on.
        """
        block_start = 0
        for block in self.blocks:
            if texts and not len(block):
                self._resize(block, max(block_start, FIRST_BLOCK))
            room = max(0, block_start + len(block) - len(self))
            fitting, texts = texts[:room], texts[room:]
            if fitting:
                first_row = len(self) - block_start
                block.data[first_row : first_row + len(fitting)] = self._draw(fitting)
                self._row_of_text |= {text: row for row, text in enumerate(fitting, len(self))}
            block_start += len(block)
        if texts:
            raise LimitError(f"this vocabulary has room for {block_start:,} words")

    def _draw(self, texts: list[str]) -> Tensor:
        vectors = [_drawn(self.seed, text, self.scale, self.width) for text in texts]
        return torch.from_numpy(np.stack(vectors))

    def _resize(self, block: Tensor, rows: int) -> None:
        """Make a block so many rows of zeros. It stays the Parameter that optimizers hold."""
        with torch.inference_mode(False):
            block.data, block.grad = block.new_zeros(rows, self.width), None

    def _set_rows(self, texts: list[str]) -> None:
        self._row_of_text = {text: row for row, text in enumerate(texts)}
        self._row_of_key: dict[Hashable, int] = {}  # a faster way to the same rows
        self._rows_by_place = _RowsByPlace()

    def get_extra_state(self) -> Tensor:
        """The bytes of a JSON object, since torch's tools expect a state of tensors."""
        blocks = [len(block) for block in self.blocks if len(block)]
        state = {"seed": self.seed, "words": list(self._row_of_text), "blocks": blocks}
        return torch.frombuffer(bytearray(json.dumps(state), "ascii"), dtype=torch.uint8)

    def set_extra_state(self, saved: Tensor | dict[str, Any]) -> None:
        """Make room for the saved rows. torch loads the blocks themselves after this."""
        state = saved if isinstance(saved, dict) else json.loads(bytes(saved.byte().cpu().numpy()))
        self.seed = state["seed"]
        self._set_rows(state["words"])
        self.numbering += 1
        sizes = state["blocks"][: len(self.blocks)]
        for block, rows in zip_longest(self.blocks, sizes, fillvalue=0):
            if isinstance(block, Tensor) and len(block) != rows:
                self._resize(block, rows)
        for copy in self._copies:
            copy._follow(self)

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *rest: Any) -> None:
        saved = state_dict.get(f"{prefix}_extra_state")
        if isinstance(saved, dict):  # format 1, which had no empty blocks
            for number in range(len(saved["blocks"]), len(self.blocks)):
                state_dict[f"{prefix}blocks.{number}"] = torch.empty(0, self.width)
        super()._load_from_state_dict(state_dict, prefix, *rest)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle leaves the copies behind, whereas `__deepcopy__` joins them."""
        left_behind = "_copies", "_rows_by_place"
        return {name: value for name, value in vars(self).items() if name not in left_behind}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"_copies": WeakSet(), **state, "is_distributed": False})
        self._copies.add(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> WordEmbedding:
        copy = memo[id(self)] = object.__new__(type(self))
        copy.__setstate__(deepcopy(self.__getstate__(), memo) | {"_copies": self._copies})
        return copy

    def extra_repr(self) -> str:
        return f"words={len(self)}, width={self.width}"
