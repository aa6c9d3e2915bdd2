"""Choosing a host for each wanted (address, word) pair, so that few rows supply them all.

An *address* is a path of labels in a tree, such as `theme.nmod_in`. A pair is *wanted* if the
collapse admits it and training lacks it. A *swap* supplies it with a new row, by putting the word
in place of another in a training row, at the *host*. Hosts that take the same words form a *slot*.

A host may stand at several addresses. With `owl` for "cat" in "The cat wanted to nap", one row
supplies both (`agent`, `owl`) and (`xcomp.agent`, `owl`). Such hosts are tried first.

The work goes in *turns*. Turn 1 gives each pair a first row, turn 2 a second, and so on up to
`times`. Further turns serve only *rare* words: those that never have dependents and occur fewer
than `least_uses` times. Other words get no more, lest a model learn that they take no other roles.
The *screen* checks each row as it is made, and can have the rules' *gates* judge them all.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count, islice
from random import Random
from statistics import median_low

from logic.analysis.augment.families import NotationFamily
from logic.analysis.augment.families.occurrences import Occurrence
from logic.analysis.augment.hosts import Hosts, Slot
from logic.analysis.augment.ledger import Swap, SwapLedger, WordAt
from logic.analysis.augment.screen import MadeRow, Screen

#: The hosts that are tried for one row, before its pair is given up.
_MOST_TRIES = 200
#: Unless it is given, `least_uses` is the median word's, up to this.
_ENOUGH_USES = 30

#: Cuts a slot into the parts that are worth trying: some of its hosts with some of its words.
Narrowing = Callable[[Slot], Iterable[Slot]]


class Swaps:
    """Makes the swaps of one run, and enters them in its `ledger`."""

    def __init__(
        self,
        family: NotationFamily,
        hosts: Hosts,
        screen: Screen,
        times: int,
        least_uses: int | None,
        seed: int,
    ) -> None:
        self._family, self._hosts, self._screen = family, hosts, screen
        self._times, self._given_least_uses, self._random = times, least_uses, Random(seed)
        #: How often training has each (address, word) pair.
        self._training_pairs = family.corpus.inventory.pairs
        uses: Counter[str] = Counter()
        for (address, _), pair_count in self._training_pairs.items():
            uses[address] += pair_count
        #: The commonest come first, so that a small budget goes to them.
        self.addresses = sorted(uses, key=lambda address: (-uses[address], address))
        #: The swaps so far, with counts by pair, by word and by training row.
        self.ledger = SwapLedger(family.corpus.inventory)
        #: The pairs for which a row was sought, whether or not one was found.
        self.sought: set[WordAt] = set()

    def fill_and_judge(self, budget: int, narrowed: Narrowing) -> None:
        """Add swaps until there are `budget` of them, or no pair needs another.

        Then withdraw those of the new swaps that the gates do not admit.
        """
        first_new = len(self.ledger.swaps)
        given_up: set[WordAt] = set()
        for turn in count(1):
            if not self._take_turn(turn, budget, narrowed, given_up):
                break
        new_rows = [swap.made for swap in self.ledger.swaps[first_new:]]
        self.ledger.keep_only(first_new, self._screen.admissible(new_rows))

    def _take_turn(
        self, turn: int, budget: int, narrowed: Narrowing, given_up: set[WordAt]
    ) -> bool:
        """Bring each pair that needs it up to `turn` rows. Return whether more may be needed."""
        ledger = self.ledger
        is_for_rare_words = turn > self._times
        rare_words = self._rare_words() if is_for_rare_words else set()
        is_unfinished = False
        for address in self.addresses:
            if len(ledger.swaps) >= budget:
                return False
            wanted = self._hosts.wanted(address)
            if is_for_rare_words:
                wanted &= rare_words
            for word, slots in self._shuffled_with_slots(wanted, address, narrowed):
                pair = WordAt(address, word)
                if pair in given_up:
                    continue
                is_unfinished = True
                is_no_longer_rare = is_for_rare_words and ledger.uses[word] >= self._least_uses
                if is_no_longer_rare or ledger.supplied[pair] >= turn:
                    continue
                if len(ledger.swaps) >= budget:
                    return False
                self.sought.add(pair)
                if swap := self._swap_in(word, slots, turn):
                    ledger.add(swap)
                else:
                    given_up.add(pair)
        return is_unfinished

    def _rare_words(self) -> set[str]:
        seldom = {word for word, uses in self.ledger.uses.items() if uses < self._least_uses}
        return seldom - self._words_with_dependents

    @cached_property
    def _least_uses(self) -> int:
        """It is first read after the first `times` turns, so the median counts their swaps."""
        if self._given_least_uses is not None:
            return self._given_least_uses
        return min(median_low(self.ledger.uses.values()), _ENOUGH_USES)

    @cached_property
    def _words_with_dependents(self) -> set[str]:
        examples = self._family.corpus.examples
        return {row.words[parent] for row in examples for parent in row.shape.parents[1:]}

    def _shuffled_with_slots(
        self, words: set[str], address: str, narrowed: Narrowing
    ) -> list[tuple[str, list[Slot]]]:
        """Some words in random order, each with the slots at an address that take it."""
        if not words:
            return []
        slots = defaultdict(list)
        for whole in self._hosts.slots(address):
            for slot in narrowed(whole):
                for word in words.intersection(slot.spellings):
                    slots[word].append(slot)
        shuffled = sorted(words)
        self._random.shuffle(shuffled)
        return [(word, slots[word]) for word in shuffled]

    def _swap_in(self, word: str, slots: Sequence[Slot], turn: int) -> Swap | None:
        """One new row with the word in one of the slots, if any can be made."""
        for slot, host in islice(self._candidates(word, slots, turn), _MOST_TRIES):
            if made := self._row(host, word, slot.spellings[word]):
                return Swap(made, host.word, word, self._new_pairs(slot, word))
        return None

    def _row(self, host: Occurrence, word: str, spelling: str) -> MadeRow | None:
        """The row, if it is new and its form reads back as the old tree with just this change."""
        row = self._family.swapped(host, word, spelling)
        parsed = self._screen.parsed(row) if row else None
        old = host.alignment.example
        words = tuple([word if old_word == host.word else old_word for old_word in old.words])
        expected = old.shape, words, old.categories, old.marks, old.attributes
        if row and parsed == expected:
            return self._screen.if_new(row, parsed, old.type)
        return None

    def _new_pairs(self, slot: Slot, word: str) -> list[WordAt]:
        pairs = [WordAt(address, word) for address in slot.addresses]
        return [pair for pair in pairs if pair not in self._training_pairs]

    def _candidates(
        self, word: str, slots: Sequence[Slot], turn: int
    ) -> Iterator[tuple[Slot, Occurrence]]:
        """First the hosts that supply the most pairs at once, each with equal chance."""

        def rank(slot: Slot) -> tuple[int, float]:
            gain = sum([self.ledger.supplied[pair] < turn for pair in self._new_pairs(slot, word)])
            # The least of such draws falls to each slot in proportion to its hosts.
            return -gain, self._random.expovariate(len(slot.hosts))

        for slot in sorted(slots, key=rank) if len(slots) > 1 else slots:
            start = int(self._random.random() * len(slot.hosts))
            # Every host once, backwards from a random one. Negative indices wrap around.
            for index in range(start, start - len(slot.hosts), -1):
                host = slot.hosts[index]
                example = host.alignment.example
                has_room = self.ledger.hosted[example.line] < self._family.most_swaps_in_a_row
                if has_room and word not in example.words:  # or two things would become one
                    yield slot, host
