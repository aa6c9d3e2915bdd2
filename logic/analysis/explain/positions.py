"""Why a word of a test example passes or fails gates G1 and G3, and what training has of it.

A *position* is a word at an address, which is the path of labels to it. A *collapse* merges
addresses into *classes*, and words into *kinds*. Two *gates* then check a position against
training. Take *pelican* at `ccomp.agent`, under a collapse that gives it the class `agent` and the
kind `noun`:

    G1 fails if training has no address of the class `agent`
    G3 fails if training lacks the *pair* (agent, noun): no noun is at any such address

The rules have decided that, and have counted the pair's *support*: its occurrences in training.
This file reads both back, and gathers the *evidence*, which is the words and addresses behind them.
"""

from __future__ import annotations

from collections import defaultdict
from functools import cache

from logic.analysis.explain.names import CollapseNames
from logic.analysis.explain.result import Position
from logic.analysis.explain.training import Evidence, SeenPair, TrainingIndex
from logic.corpus import Example
from logic.corpus.in_words import in_words
from logic.theory.judgement import Judgement
from logic.theory.quotient import Pair, Part
from logic.theory.verdicts import Gate


class PositionExplainer:
    """Explains any position of the test set under one collapse."""

    def __init__(self, judgement: Judgement, training: TrainingIndex, names: CollapseNames) -> None:
        self._training = training
        self._names = names
        self._theory = judgement.theory
        #: The corpora as the collapse sees them. It knows classes and kinds by numbers.
        self._quotient = quotient = judgement.quotient
        #: The gate of each class and each pair that fails.
        self._failures = judgement.failures
        pairs_of_test_set = judgement.asked(quotient.pairs)
        self._support = judgement.support(quotient.pairs, pairs_of_test_set)

        self._words_of_kind: dict[int, list[str]] = defaultdict(list)
        for word, kind in quotient.maps.kinds.items():
            self._words_of_kind[kind].append(word)

        # Many examples ask the same, so each of these is worked out once.
        self._seen_by_class = cache(self._group_by_class)
        self._evidence = cache(self._gather_evidence)

    def gate(self, address: str, word: str) -> Gate | None:
        """The gate that a position fails, by its class or else by its pair."""
        pair = Part("pair", self._quotient.pairs.at(address, word))
        return self.class_gate(address) or self._failures.get(pair)

    def class_gate(self, address: str) -> Gate | None:
        """The gate that the class of an address fails."""
        return self._failures.get(Part("class", self._names.class_number(address)))

    def support(self, address: str, word: str) -> int:
        """How many occurrences in training speak for a position."""
        return self._support.get(self._quotient.pairs.at(address, word), 0)

    def evidence(self, address: str, word: str) -> Evidence:
        """The words at addresses in training that speak for a position."""
        return self._evidence(self._quotient.pairs.at(address, word))

    def explain(self, example: Example, index: int) -> Position:
        """All that an explanation says of the example's position with this index."""
        address, word = example.shape.addresses[index], example.words[index]
        gate, evidence = self.gate(address, word), self.evidence(address, word)
        return Position(
            address=address,
            word=word,
            parent=example.shape.parents[index],
            label=example.shape.labels[index],
            address_class=self._names.address_class(address),
            word_class=self._names.word_kind(word),
            gate=gate,
            support=self.support(address, word),
            pairs=evidence.distinct_pairs,
            witnesses=self._training.witnesses(evidence.first_few(address, word)),
            elsewhere=self._training.witnesses_of(word) if gate else (),
            only_primitive=word in self._training.primitives,  # seen only as a bare word
            in_words=in_words(example, [index]),
        )

    def _gather_evidence(self, pair: Pair) -> Evidence:
        class_, kind = pair
        classes = {class_}
        if self._theory.criteria.ordered:  # a word seen higher in the tree speaks for this too
            classes = self._quotient.classes.leading_to([class_])
        seen_by_class = self._seen_by_class(kind)
        seen_pairs = (seen for source in classes for seen in seen_by_class.get(source, ()))
        return Evidence(seen_pairs, self._theory.encoding.train.pairs)

    def _group_by_class(self, kind: int) -> dict[int, list[SeenPair]]:
        """Where training has the words of one kind, by the class of the address."""
        seen_by_class = defaultdict(list)
        for word in self._words_of_kind[kind]:
            for seen in self._training.pairs_of(word):
                seen_by_class[self._names.class_number(seen.address)].append(seen)
        return seen_by_class
